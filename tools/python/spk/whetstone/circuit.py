"""Integer layers, each in two forms side by side: PyTorch that computes it, and its .spk source.

Shapes here are PyTorch's, without the batch. In the source, channels are the last axis, as
std.learn has them. Tensors hold whole numbers as doubles, in which their sums are exact.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .layers import Vote

Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Signal:
    """Whole numbers that spikes carry, none of them larger in size than `largest`."""

    name: str
    shape: Shape
    largest: int
    is_bits: bool
    inputs: tuple["Signal", ...]
    compute: Callable[..., Tensor]
    source: str

    @property
    def is_readout(self) -> bool:
        return self.source.startswith("readout ")


@dataclass(frozen=True)
class Window:
    """How a kernel or a pool slides. `extra` is a transposed convolution's output padding."""

    stride: Shape
    padding: Shape | str
    extra: Shape | None = None

    def arguments(self) -> str:
        padding = f'"{self.padding}"' if isinstance(self.padding, str) else _numbers(self.padding)
        extra = _numbers(self.extra or [0])
        given = {"stride": _numbers(self.stride), "padding": padding, "extra": extra}
        return "".join(f", {key}: {text}" for key, text in given.items() if text != "0")


@dataclass(frozen=True)
class Synapses:
    """Weights of shape [outputs, inputs, size…] from a signal. Without a window, a dense layer."""

    signal: Signal
    weights: Tensor
    window: Window | None

    def apply(self, x: Tensor) -> Tensor:
        window, weights = self.window, self.weights
        if window is None:
            return functional.linear(x, weights)
        if window.extra is None:
            slide = getattr(functional, f"conv{len(window.stride)}d")
            return torch.as_tensor(slide(x, weights, None, window.stride, window.padding))
        slide = getattr(functional, f"conv_transpose{len(window.stride)}d")
        weights = weights.transpose(0, 1)
        return torch.as_tensor(slide(x, weights, None, window.stride, window.padding, window.extra))


@dataclass(frozen=True)
class Wires:
    """A weight for each place of a signal, which goes to the same place of a sum."""

    signal: Signal
    weights: Tensor

    def apply(self, x: Tensor) -> Tensor:
        return x * self.weights


Part = Synapses | Wires


def along_channels(values: Tensor, like: Tensor) -> Tensor:
    """One value for each channel, shaped to broadcast against `like`."""
    return values.reshape(-1, *[1] * (like.ndim - 1))


def reach(parts: Sequence[Part]) -> Tensor:
    """For each channel, a bound on the size of the sum."""
    sizes = []
    for part in parts:
        rows = part.weights.abs().reshape(len(part.weights), -1)
        sizes.append(part.signal.largest * (rows.amax(1) if type(part) is Wires else rows.sum(1)))
    return torch.stack(sizes).sum(0)


def per_channel(values: Tensor) -> Tensor | None:
    """One value for each channel, if the places in a channel all have the same."""
    rows = values.reshape(len(values), -1)
    return rows[:, 0] if bool((rows == rows[:, :1]).all()) else None


def channels_last(source: str, shape: Shape) -> str:
    return f"transpose({source}, {[*range(1, len(shape)), 0]})" if len(shape) > 1 else source


def channels_first(source: str, shape: Shape) -> str:
    last = len(shape) - 1
    return f"transpose({source}, {[last, *range(last)]})" if last > 0 else source


def _numbers(numbers: Sequence[int]) -> str:
    return str(numbers[0] if len(set(numbers)) == 1 else list(numbers))


class Circuit:
    """Signals in the order in which they are computed, and the numbers that their source reads."""

    def __init__(self, shape: Shape, low: int, high: int) -> None:
        self.input_range = (low, high)
        self.signals: list[Signal] = []
        self.tables: dict[str, dict[str, Any]] = {}
        self._counts: Counter[str] = Counter()
        largest, is_bits = max(-low, high), (low, high) == (0, 1)
        source = channels_last("x", shape)
        self.input = Signal("given", shape, largest, is_bits, (), torch.clone, source)
        self.signals.append(self.input)

    def sum(self, parts: Sequence[Part], threshold: Tensor | None) -> Signal:
        """Adds up layers, and signals that have a weight for each place.

        Gives the bits of where that is above `threshold`, or without one the sums themselves.
        """
        name = self._name("sum" if threshold is None else "layer")
        level = "null" if threshold is None else self._store_places("thresholds", name, threshold)
        inputs: tuple[Signal, ...]
        if len(parts) == 1 and isinstance(parts[0], Synapses):
            inputs, add_up = (parts[0].signal,), parts[0].apply
            source = self._layer(parts[0], name, level)
        else:
            inputs, add_up, source = self._merge(parts, name, level)
        if threshold is None:
            return self._add(name, inputs, add_up, source, round(float(reach(parts).max())))
        return self._add(name, inputs, lambda *x: (add_up(*x) > threshold).double(), source)

    def scaled(self, x: Signal, scale: Tensor, offset: Tensor) -> Signal:
        """Real numbers, which the host decodes from the spikes. Only the output may be that."""
        name = self._name("decoded")
        divisor = self._store_places("scales", name, scale, whole=False)
        addend = self._store_places("offsets", name, offset, whole=False)
        source = f"readout {x.name} / {divisor} + {addend}"
        return self._add(name, [x], lambda sums: sums / scale + offset, source, x.largest)

    def max_pool(self, x: Signal, size: Shape, window: Window) -> Signal:
        pool = getattr(functional, f"max_pool{len(size)}d")
        return self._add(
            self._name("pool"),
            [x],
            lambda values: pool(values, size, window.stride, window.padding),
            f"learn.max_pool({x.name}, {list(size)}{window.arguments()})",
            None if x.is_bits else x.largest,
        )

    def sum_pool(self, x: Signal, size: Shape, window: Window) -> Signal:
        pool, cells = getattr(functional, f"avg_pool{len(size)}d"), math.prod(size)
        return self._add(
            self._name("pool"),
            [x],
            lambda values: (pool(values, size, window.stride, window.padding) * cells).round(),
            f"learn.sum_pool({x.name}, {list(size)}{window.arguments()})",
            x.largest * cells,
        )

    def votes(self, x: Signal, voters: int) -> Signal:
        source = f"learn.votes({x.name}, {voters})"
        return self._add(self._name("votes"), [x], Vote(voters), source, voters)

    def reshape(self, x: Signal, shape: Shape) -> Signal:
        source = channels_last(f"reshape({channels_first(x.name, x.shape)}, {list(shape)})", shape)
        return self._rearrange("shaped", [x], lambda values: values.reshape(-1, *shape), source)

    def repeat(self, x: Signal, axis: int, count: int) -> Signal:
        source = f"repeat({x.name}, {count}, axis: {(axis - 1) % len(x.shape)})"
        return self._rearrange("wide", [x], lambda v: v.repeat_interleave(count, axis + 1), source)

    def join(self, a: Signal, b: Signal, axis: int) -> Signal:
        source = f"learn.side_by_side({a.name}, {b.name}, axis: {(axis - 1) % len(a.shape)})"
        return self._rearrange("joined", [a, b], lambda *pair: torch.cat(pair, axis + 1), source)

    def _layer(self, synapses: Synapses, name: str, level: str) -> str:
        weights, window = synapses.weights, synapses.window
        stored = self._store("weights", name, weights.permute(*range(2, weights.ndim), 1, 0).long())
        arguments = f"{synapses.signal.name}, {stored}, threshold: {level}"
        if window is None:
            return f"learn.dense({arguments})"
        brick = "convolution" if window.extra is None else "transposed_convolution"
        return f"learn.{brick}({arguments}{window.arguments()})"

    def _merge(
        self, parts: Sequence[Part], name: str, level: str
    ) -> tuple[tuple[Signal, ...], Callable[..., Tensor], str]:
        wires, factors = [], []
        for index, part in enumerate(parts):
            if isinstance(part, Synapses):
                wires.append(Wires(self.sum([part], None), torch.ones(())))
                factors.append("1")
            else:
                wires.append(part)
                factors.append(self._store_places("weights", f"{name}_{index}", part.weights))

        def add_up(*values: Tensor) -> Tensor:
            return torch.stack([w.apply(x) for w, x in zip(wires, values, strict=True)]).sum(0)

        terms = ", ".join(wire.signal.name for wire in wires)
        source = f"learn.merge([{terms}], [{', '.join(factors)}], threshold: {level})"
        return tuple(wire.signal for wire in wires), add_up, source

    def _rearrange(
        self, kind: str, inputs: Sequence[Signal], compute: Callable[..., Tensor], source: str
    ) -> Signal:
        largest = None if all(x.is_bits for x in inputs) else max(x.largest for x in inputs)
        return self._add(self._name(kind), inputs, compute, source, largest)

    def _add(
        self,
        name: str,
        inputs: Sequence[Signal],
        compute: Callable[..., Tensor],
        source: str,
        largest: int | None = None,
    ) -> Signal:
        """Without `largest`, the signal is of bits."""
        shape = compute(*[torch.zeros(1, *x.shape, dtype=torch.double) for x in inputs]).shape[1:]
        is_bits = largest is None
        signal = Signal(name, tuple(shape), largest or 1, is_bits, tuple(inputs), compute, source)
        self.signals.append(signal)
        return signal

    def _name(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}{self._counts[kind]}"

    def _store(self, table: str, name: str, values: Tensor) -> str:
        self.tables.setdefault(table, {})[name] = values.tolist()
        return f"{table}.{name}"

    def _store_places(self, table: str, name: str, values: Tensor, whole: bool = True) -> str:
        """Stores a number for each place, or for each channel where that says the same."""
        brief = per_channel(values)
        values = values.movedim(0, -1) if brief is None else brief
        return self._store(table, name, values.long() if whole else values)
