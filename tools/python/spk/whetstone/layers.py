"""The two layers that a model needs beside PyTorch's own."""

import torch
from torch import Tensor, nn

MIDPOINT = 0.5


class Activation(nn.Module):
    """A ramp from 0 to 1 about 0.5, which narrows to a step as `sharpness` goes from 0 to 1.

    The step is 1 from 0.5 up. No gradient passes it, so the layers before it stop learning.
    """

    def __init__(self, sharpness: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("width", torch.ones(()))
        self.sharpness = sharpness

    @property
    def sharpness(self) -> float:
        return 1 - float(self.get_buffer("width"))

    @sharpness.setter
    def sharpness(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise ValueError(f"sharpness must be from 0 to 1, not {value}")
        self.get_buffer("width").fill_(1 - value)

    def forward(self, x: Tensor) -> Tensor:
        width = 1 - self.sharpness
        if width == 0:
            # A leaf, so that backward() still works once the last layer is sharp.
            return (x >= MIDPOINT).to(x.dtype).requires_grad_(self.training)
        ramp = x if width == 1 else (x - MIDPOINT) / width + MIDPOINT
        return nn.functional.hardtanh(ramp, 0, 1)

    def extra_repr(self) -> str:
        return f"sharpness={self.sharpness:.3g}"


class Vote(nn.Module):
    """Adds up each run of `voters` channels. The counts serve as logits, or as grey levels."""

    def __init__(self, voters: int) -> None:
        super().__init__()
        if voters < 1:
            raise ValueError(f"voters must be 1 or more, not {voters}")
        self.voters = voters

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[1] % self.voters:
            raise ValueError(f"{x.shape[1]} channels do not make groups of {self.voters} voters")
        return torch.unflatten(x, 1, (-1, self.voters)).sum(2)

    def extra_repr(self) -> str:
        return f"voters={self.voters}"
