"""What a model computes between two activations: a weighted sum of earlier spikes, and a bias.

Each layer changes the weights or the bias of such a sum, and so costs no neuron. They are rounded
only when an activation, or the model's output, takes the sum.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .circuit import (
    Circuit,
    Part,
    Signal,
    Synapses,
    Window,
    Wires,
    along_channels,
    per_channel,
    reach,
)
from .layers import MIDPOINT
from .tracing import ConversionError


@dataclass(frozen=True)
class Affine:
    """`bias` is the value when nothing fires. It has the whole shape, without the batch."""

    parts: tuple[Part, ...]
    bias: Tensor

    @staticmethod
    def of(signal: Signal) -> "Affine":
        ones = torch.ones(signal.shape, dtype=torch.double)
        return Affine((Wires(signal, ones),), 0 * ones)

    def wires(self) -> list[Wires]:
        wires = [part for part in self.parts if isinstance(part, Wires)]
        if len(wires) < len(self.parts):
            raise ConversionError("it needs an Activation between it and the last weighted layer")
        return wires

    def spikes(self) -> Signal | None:
        """The signal, if this is one as it stands."""
        first, *others = self.parts
        is_plain = isinstance(first, Wires) and (first.weights == 1).all() and not self.bias.any()
        return first.signal if is_plain and not others else None

    def scaled_parts(self, gain: Tensor) -> list[Part]:
        """The parts, multiplied by a gain for each place."""
        return [
            replace(part, weights=part.weights * gain)
            if isinstance(part, Wires)
            else _scale_channels(part, uniform(gain))
            for part in self.parts
        ]

    def weighed(self, weights: Tensor, window: Window | None) -> tuple[Part, ...]:
        """The parts after a layer whose weights are [outputs, inputs, size…]."""
        return tuple(
            Synapses(
                wire.signal, weights * along_channels(uniform(wire.weights), weights[0]), window
            )
            for wire in self.wires()
        )

    def moved(self, move: Callable[[Signal], Signal]) -> tuple[Part, ...]:
        """The parts after a change that only copies values from place to place."""
        signals = [(move(wire.signal), wire.weights) for wire in self.wires()]
        return tuple(Wires(x, x.compute(weights[None])[0]) for x, weights in signals)

    def fire(self, circuit: Circuit, largest_weight: int) -> Signal:
        parts, scale = self._rounded(largest_weight)
        # The step is 1 *at* the midpoint, and a neuron fires *above* its threshold.
        threshold = torch.ceil((MIDPOINT - self.bias) * scale) - 1
        # A neuron that always fires, or never, need not have a threshold that no chip can hold.
        limit = along_channels(reach(parts), threshold)
        return circuit.sum(parts, threshold.clamp(-limit - 1, limit))

    def decode(self, circuit: Circuit, largest_weight: int) -> Signal:
        parts, scale = self._rounded(largest_weight)
        return circuit.scaled(circuit.sum(parts, None), scale.expand_as(self.bias), self.bias)

    def _rounded(self, largest_weight: int) -> tuple[list[Part], Tensor]:
        """Each channel has a scale of its own, which makes its largest weight `largest_weight`."""
        rows = [part.weights.reshape(len(part.weights), -1) for part in self.parts]
        largest = torch.cat(rows, 1).abs().amax(1)
        scale = largest_weight / torch.where(largest > 0, largest, 1)
        parts = [_scale_channels(part, scale) for part in self.parts]
        rounded = [replace(part, weights=part.weights.round()) for part in parts]
        return rounded, along_channels(scale, self.bias)


def uniform(values: Tensor) -> Tensor:
    channels = per_channel(values)
    if channels is None:
        raise ConversionError("the places of a channel are scaled or shifted by different amounts")
    return channels


def _scale_channels(part: Part, gain: Tensor) -> Part:
    return replace(part, weights=part.weights * along_channels(gain, part.weights))
