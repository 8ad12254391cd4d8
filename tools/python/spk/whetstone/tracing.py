"""A model as the graph of what its forward() does."""

from torch import fx, nn

from .layers import Activation, Vote


class ConversionError(ValueError):
    """A model does something that no spiking layer can."""


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, Activation | Vote) or super().is_leaf_module(m, module_qualified_name)


def trace(model: nn.Module) -> fx.GraphModule:
    """The graph shares the model's layers."""
    tracer = _Tracer()
    if tracer.is_leaf_module(model, ""):
        model = nn.Sequential(model)
    try:
        return fx.GraphModule(model, tracer.trace(model))
    except fx.proxy.TraceError as error:
        raise ConversionError(f"forward() must do the same for every input: {error}") from error


def activations(model: nn.Module) -> list[Activation]:
    """In the order in which they run, which need not be that in which they were declared."""
    traced = trace(model)
    calls = [node for node in traced.graph.nodes if node.op == "call_module"]
    layers = dict.fromkeys(traced.get_submodule(node.target) for node in calls)
    return [layer for layer in layers if isinstance(layer, Activation)]
