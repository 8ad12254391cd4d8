"""A training loop, for those who have none of their own."""

import logging
import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from .sharpening import Sharpener
from .tracing import activations

logger = logging.getLogger(__package__)


def fit(
    model: nn.Module,
    inputs: Tensor,
    targets: Tensor,
    until: Sharpener | int,
    loss: Callable[[Tensor, Tensor], Tensor] = nn.functional.cross_entropy,
    learning_rate: float = 0.003,
    weight_decay: float = 0.01,
    batch_size: int = 128,
) -> list[float]:
    """Trains until a sharpener is done, or for a number of epochs without sharpening.

    It uses AdamW, with a learning rate that falls along a cosine. It gives each epoch's mean loss,
    logs it at level INFO, and leaves the model in evaluation mode.
    """
    if len(inputs) != len(targets) or len(inputs) == 0:
        raise ValueError(f"there are {len(inputs)} inputs and {len(targets)} targets")
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=weight_decay, fused=True)
    parameter = next(model.parameters())
    layers = activations(model)
    losses: list[float] = []

    def progress() -> float:
        return until.progress if isinstance(until, Sharpener) else len(losses) / max(until, 1)

    model.train()
    while progress() < 1:
        optimizer.param_groups[0]["lr"] = learning_rate * (1 + math.cos(math.pi * progress())) / 2
        total = 0.0
        # Even batches, since batch normalisation cannot take a last one of a single sample.
        for batch in torch.randperm(len(inputs)).tensor_split(max(1, len(inputs) // batch_size)):
            error = loss(model(inputs[batch].to(parameter)), targets[batch].to(parameter.device))
            optimizer.zero_grad()
            torch.autograd.backward(error)
            optimizer.step()
            total += error.item() * len(batch)
        losses.append(total / len(inputs))
        sharpness = " ".join(f"{layer.sharpness:.2f}" for layer in layers)
        logger.info("epoch %d: loss %.4g, sharpness %s", len(losses), losses[-1], sharpness)
        if isinstance(until, Sharpener):
            until.step(losses[-1])
    model.eval()
    return losses
