"""From a sharpened model to a spiking network, by running its graph on `Affine` values."""

import copy
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, fx, nn
from torch.nn import functional

from .affine import Affine, uniform
from .circuit import Circuit, Part, Shape, Signal, Window, Wires, along_channels
from .layers import Activation, Vote
from .network import SpikingNetwork
from .tracing import ConversionError, trace

Parts = tuple[Part, ...]


def convert(
    model: nn.Module,
    input_shape: Sequence[int],
    input_max: int = 1,
    input_min: int = 0,
    weight_bits: int = 8,
) -> SpikingNetwork:
    """The spiking network of a sharpened model, which is left as it is.

    The model's inputs are whole numbers from `input_min` to `input_max`, and `input_shape` has no
    batch axis. Weights are rounded to `weight_bits`, which include the sign.
    """
    if not 2 <= weight_bits <= 24:
        raise ValueError(f"weight_bits must be from 2 to 24, not {weight_bits}")
    if not input_min <= 0 < input_max:
        raise ValueError("input_min must be 0 or less, and input_max 1 or more")
    if len(input_shape) == 0 or min(input_shape) < 1:
        raise ValueError(f"an input cannot have the shape {list(input_shape)}")
    model = copy.deepcopy(model).cpu().double().eval().requires_grad_(False)
    for name, tensor in model.state_dict().items():
        if not tensor.isfinite().all():
            raise ConversionError(f"'{name}' is not finite: training has diverged")

    circuit = Circuit(tuple(input_shape), input_min, input_max)
    largest_weight = 2 ** (weight_bits - 1) - 1
    result = _Folder(trace(model), circuit, largest_weight).run(Affine.of(circuit.input))
    if not isinstance(result, Affine):
        raise ConversionError("forward() must give one tensor, which depends on its input")
    return SpikingNetwork(circuit, result.spikes() or result.decode(circuit, largest_weight))


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _each_rank(words: str) -> frozenset[str]:
    return frozenset(f"{word}{rank}d" for word in words.split() for rank in (1, 2, 3))


# What is known of PyTorch, by the names of its modules, functions and methods.
_UNCHANGED = _names("Identity Dropout dropout contiguous clone float") | _each_rank(
    "Dropout dropout"
)
_ELEMENTWISE = _names("add sub mul div truediv neg") | _each_rank("BatchNorm")
_RESHAPING = _names("Flatten Unflatten flatten unflatten view reshape squeeze unsqueeze")
_CONVOLUTIONS = _each_rank("Conv ConvTranspose")
_POOLS = _each_rank("MaxPool AvgPool AdaptiveMaxPool AdaptiveAvgPool")
_AS_MODULE: dict[Any, Callable[..., nn.Module]] = {functional.interpolate: nn.Upsample} | {
    getattr(functional, f"{prefix.lower()}{kind.lower()}_pool{rank}d"): getattr(
        nn, f"{prefix[:-1]}{kind}Pool{rank}d"
    )
    for prefix in ("", "Adaptive_")
    for kind in ("Max", "Avg")
    for rank in (1, 2, 3)
}


class _Folder(fx.Interpreter):
    def __init__(self, graph: fx.GraphModule, circuit: Circuit, largest_weight: int) -> None:
        super().__init__(graph)
        self.extra_traceback = False
        self._circuit = circuit
        self._largest_weight = largest_weight

    def run_node(self, n: fx.Node) -> Any:
        args, kwargs = self.fetch_args_kwargs_from_env(n)
        values = [v for v in map(self.env.get, n.all_input_nodes) if isinstance(v, Affine)]
        if not values or n.op == "output":
            return super().run_node(n)
        operation = self._operation(n)
        name = getattr(operation, "__name__", type(operation).__name__)
        try:
            return self._fold(name, operation, args, kwargs)
        except (ConversionError, RuntimeError, ValueError) as error:
            place = n.target if n.op == "call_module" else n.name
            raise ConversionError(f"cannot convert '{place}' ({name}): {error}") from error

    def _operation(self, node: fx.Node) -> Any:
        if not isinstance(node.target, str):
            return node.target
        if node.op == "call_module":
            return self.fetch_attr(node.target)
        return getattr(Tensor, node.target)

    def _fold(self, name: str, operation: Any, args: Any, kwargs: Any) -> Any:
        x = next(iter([*args, *kwargs.values()]))
        if name in _UNCHANGED:
            return x
        if isinstance(operation, Activation):
            return Affine.of(self._fire(x, operation))
        if name in _ELEMENTWISE:
            return _elementwise(name, operation, args, kwargs)

        at_rest = fx.node.map_aggregate((args, kwargs), _at_rest)
        result = operation(*at_rest[0], **at_rest[1])
        if name in ("size", "dim") or (name == "getattr" and args[1] in ("shape", "ndim")):
            return result
        if not isinstance(result, Tensor) or result.ndim < 2 or len(result) != 1:
            raise ConversionError("it must give one tensor, with the batch and at least one axis")
        if operation in _AS_MODULE:
            operation = _AS_MODULE[operation](*args[1:], **_without_antialias(kwargs))
            name = type(operation).__name__
        if name in ("cat", "concat"):
            axis = args[1] if len(args) > 1 else kwargs.get("dim", 0)
            return Affine(self._join(x, axis % result.ndim - 1), result[0])
        return Affine(self._layer(name, operation, x, tuple(result.shape[1:])), result[0])

    def _layer(self, name: str, layer: Any, x: Affine, shape: Shape) -> Parts:
        if isinstance(layer, nn.Linear):
            if len(shape) > 1:
                raise ConversionError("its input must be flattened")
            return x.weighed(layer.weight, None)
        if name in _CONVOLUTIONS:
            return _convolve(x, layer)
        if name in _POOLS:
            return self._pool(x, layer, shape, by_max="Max" in name)
        if name in _RESHAPING:
            return x.moved(lambda signal: self._circuit.reshape(signal, shape))
        if isinstance(layer, nn.Upsample):
            return self._upsample(x, layer, shape)
        if isinstance(layer, Vote):
            bits = x.spikes()
            if bits is None or not bits.is_bits:
                raise ConversionError("it must follow an Activation")
            return Affine.of(self._circuit.votes(bits, layer.voters)).parts
        raise ConversionError("it has no spiking form. The only activation is whetstone.Activation")

    def _fire(self, x: Affine, activation: Activation) -> Signal:
        if activation.sharpness < 1:
            raise ConversionError(
                f"its sharpness is {activation.sharpness:.3g}: train until the sharpener is done"
            )
        return x.fire(self._circuit, self._largest_weight)

    def _pool(self, x: Affine, pool: Any, shape: Shape, by_max: bool) -> Parts:
        size, window = _window_of(pool, tuple(x.bias.shape[1:]), shape[1:])
        wires = x.wires()
        if by_max:
            uniform(x.bias)
            if len(wires) > 1 or (wires[0].weights < 0).any():
                raise ConversionError("it must follow an Activation")
        parts = []
        for wire in wires:
            build = self._circuit.max_pool if by_max else self._circuit.sum_pool
            gain = uniform(wire.weights) / (1 if by_max else math.prod(size))
            weights = along_channels(gain, wire.weights).expand(shape)
            parts.append(Wires(build(wire.signal, size, window), weights))
        return tuple(parts)

    def _upsample(self, x: Affine, layer: nn.Upsample, shape: Shape) -> Parts:
        is_fractional = (torch.tensor(layer.scale_factor or 1) % 1).any()
        for axis, (old, new) in enumerate(zip(x.bias.shape, shape, strict=True)):
            if layer.mode != "nearest" or new % old or is_fractional:
                raise ConversionError("only the mode 'nearest' converts, with whole factors")
            if new > old:
                repeat = functools.partial(self._circuit.repeat, axis=axis, count=new // old)
                x = Affine(x.moved(repeat), x.bias)
        return x.parts

    def _join(self, items: Sequence[Any], axis: int) -> Parts:
        if axis < 0 or not all(isinstance(x, Affine) and len(x.wires()) == 1 for x in items):
            raise ConversionError("it must join the outputs of activations, and not on the batch")
        wires = [x.wires()[0] for x in items]
        join = functools.partial(self._circuit.join, axis=axis)
        signal = functools.reduce(join, [wire.signal for wire in wires])
        return (Wires(signal, torch.cat([wire.weights for wire in wires], axis)),)


def _at_rest(value: Any) -> Any:
    """A batch of one, in which nothing fires. Any layer takes that to its result's bias."""
    return value.bias[None] if isinstance(value, Affine) else value


def _without_antialias(kwargs: dict[str, Any]) -> dict[str, Any]:
    """`interpolate` has that argument, for modes that are refused anyway, and `Upsample` not."""
    return {key: value for key, value in kwargs.items() if key != "antialias"}


def _elementwise(name: str, operation: Any, args: Any, kwargs: Any) -> Affine:
    """The operation is affine in each operand, so its gradient is that operand's gain."""
    operands = {i: x for i, x in enumerate(args) if isinstance(x, Affine)}
    if any(isinstance(value, Affine) for value in kwargs.values()):
        raise ConversionError("its operands must be given by position")
    divides = "div" in name and (1 in operands or kwargs.get("rounding_mode"))
    if divides or (name == "mul" and len(operands) > 1):
        raise ConversionError("spikes can only be multiplied or divided by a constant")
    if not getattr(operation, "track_running_stats", True):
        raise ConversionError("it keeps no running statistics")

    with torch.enable_grad():
        at_rest = {i: _at_rest(x).clone().requires_grad_() for i, x in operands.items()}
        result = operation(*[at_rest.get(i, x) for i, x in enumerate(args)], **kwargs)
        gains = torch.autograd.grad(result.sum(), list(at_rest.values()))
    if any(gain.shape != result.shape for gain in gains):
        raise ConversionError("its operands must have the same shape")
    scaled = [x.scaled_parts(gain[0]) for x, gain in zip(operands.values(), gains, strict=True)]
    return Affine(tuple(functools.reduce(operator.add, scaled)), result.detach()[0])


def _convolve(x: Affine, layer: Any) -> Parts:
    """Groups and dilation become zeros in one plain kernel. A zero makes no synapse."""
    if layer.padding_mode != "zeros":
        raise ConversionError("only padding with zeros converts")
    if x.bias.ndim != len(layer.stride) + 1:
        raise ConversionError("its input has no axis of channels")
    if any(map(operator.ge, layer.output_padding, layer.stride)):
        raise ConversionError("its output padding must be less than its stride")
    rows, columns = len(layer.weight) // layer.groups, layer.weight.shape[1]
    size = [(k - 1) * gap + 1 for k, gap in zip(layer.kernel_size, layer.dilation, strict=True)]
    kernel = layer.weight.new_zeros(rows * layer.groups, columns * layer.groups, *size)
    taps = [slice(None, None, gap) for gap in layer.dilation]
    for group, block in enumerate(layer.weight.chunk(layer.groups)):
        channels = [slice(group * count, (group + 1) * count) for count in (rows, columns)]
        kernel[tuple(channels + taps)] = block
    window = Window(layer.stride, layer.padding, layer.output_padding if layer.transposed else None)
    return x.weighed(kernel.transpose(0, 1) if layer.transposed else kernel, window)


def _window_of(pool: Any, before: Shape, after: Shape) -> tuple[Shape, Window]:
    def each_axis(value: int | Sequence[int]) -> Shape:
        return tuple(torch.tensor(value).expand(len(before)).tolist())

    if not type(pool).__name__.endswith(f"{len(before)}d"):
        raise ConversionError("its input has no axis of channels")
    if not hasattr(pool, "kernel_size"):
        if any(map(operator.mod, before, after)):
            raise ConversionError(f"{list(after)} pools do not divide {list(before)} evenly")
        size = tuple(map(operator.floordiv, before, after))
        return size, Window(size, each_axis(0))
    padding = each_axis(pool.padding)
    skips_padding = any(padding) and not getattr(pool, "count_include_pad", True)
    is_dilated = max(each_axis(getattr(pool, "dilation", 1))) > 1
    if pool.ceil_mode or skips_padding or is_dilated or getattr(pool, "divisor_override", None):
        raise ConversionError("only its kernel_size, stride and padding may be set")
    return each_axis(pool.kernel_size), Window(each_axis(pool.stride), padding)
