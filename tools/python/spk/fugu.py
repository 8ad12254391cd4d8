"""Back ends for Sandia's Fugu. A script changes one line:

    from spk.fugu import LoihiBackend as snn_Backend

They need pandas. They take Fugu's scaffolds as they are, and do not import Fugu.
"""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._errors import warn
from ._options import Options, settled
from ._results import Stats, Summary

__all__ = ["Backend", "LoihiBackend", "SimBackend", "TrueNorthBackend"]

# Fugu's simulator reads the attribute on the right in preference to the one on the left.
_OVERRIDDEN_BY = {"decay": "leakage_constant", "voltage": "potential"}


def _layer(scaffold: Any, name: str) -> Iterator[Any]:
    return (brick for brick in scaffold.circuit.nodes.values() if brick.get("layer") == name)


def _data_neurons(scaffold: Any, layer: str) -> set[Any]:
    return {
        neuron
        for brick in _layer(scaffold, layer)
        for port in (brick.get("ports") or {}).values()
        if "data" in port.channels
        for neuron in port.channels["data"].neurons
    }


class Backend:
    """Runs scaffolds as Fugu's `snn_Backend` does. The options are those of `spk.compile`.

    Without a `seed`, the draws follow NumPy's global generator, as Fugu's do.
    """

    _target: ClassVar[str] = "sim"

    def __init__(self, **options: Unpack[Options]) -> None:
        self._options = settled({"target": self._target, **options})
        self._seeds = np.random.RandomState(options["seed"]) if "seed" in options else None
        self._stepper: _core.Stepper | None = None
        self._input_times: NDArray[np.int64]
        self._input_nodes: NDArray[np.int64]

    def compile(self, scaffold: Any, compile_args: Mapping[str, Any] | None = None) -> None:
        """With `{"record": "all"}`, every neuron is recorded, and not only the output bricks'.

        On Loihi, `{"return_potentials": True}` lets `run` give potentials.
        """
        arguments = compile_args or {}
        if not arguments.get("ds_format", True):
            raise ValueError(
                "spikes come as a table of time and neuron_number: leave out ds_format"
            )
        if scaffold.graph is None:
            raise ValueError("the scaffold has no neurons yet: call its lay_bricks() first")
        self._scaffold = scaffold
        self._records_all = arguments.get("record") == "all"
        on_chip = self._options["target"] not in (None, "sim")
        self._keeps_voltages = not on_chip or bool(arguments.get("return_potentials"))
        self._build(scaffold.graph)

    def run(self, n_steps: int = 10, return_potentials: bool = False) -> Any:
        """Runs on, and gives a table of `time` and `neuron_number`. Times count from this call.

        With `return_potentials`, a table of `potential` and `neuron_number` comes too.
        """
        stepper = self._compiled()
        if return_potentials and not self._keeps_voltages:
            raise ValueError("a chip needs compile(scaffold, {'return_potentials': True}) for that")
        now = stepper.stats()["steps"]
        due = slice(*np.searchsorted(self._input_times, [now, now + n_steps]))
        times, numbers = stepper.run(n_steps, self._input_times[due] - now, self._input_nodes[due])
        spikes = pd.DataFrame({"time": times, "neuron_number": numbers}, copy=False)
        if not return_potentials:
            return spikes
        potentials = {"potential": stepper.voltages(), "neuron_number": self._numbers}
        return spikes, pd.DataFrame(potentials)

    def reset(self) -> None:
        """Goes back to step 0, and to the scaffold's graph as it is now."""
        self._compiled()
        self._build(self._scaffold.graph)

    def cleanup(self) -> None:
        """Fugu's own back end can still run after this, so it frees nothing."""

    def set_properties(self, properties: Mapping[str, Any] | None = None) -> None:
        """Passes properties to bricks, by name or tag. Their changes last until `reset`.

        Only input bricks can change once a step has run.
        """
        started = self._compiled().stats()["steps"] > 0
        scaffold = self._scaffold
        changes = []
        for name, values in (properties or {}).items():
            if name == "compile_args":
                continue
            tag = name if name in scaffold.brick_to_number else scaffold.name_to_tag[name]
            brick = scaffold.circuit.nodes[scaffold.brick_to_number[tag]]["brick"]
            if change := brick.set_properties(values):
                changes.append(change)
        if not changes:
            return self.set_input_spikes()
        if started:
            raise RuntimeError("neurons and synapses change only at step 0: call reset() first")
        graph = self._graph.copy()
        for neurons, synapses in changes:
            for neuron, attributes in neurons.items():
                if neuron not in graph:
                    continue
                for key in attributes.keys() & _OVERRIDDEN_BY.keys():
                    graph.nodes[neuron].pop(_OVERRIDDEN_BY[key], None)
                graph.nodes[neuron].update(attributes)
            # A key is an edge, or a neuron that stands for all the edges from it.
            for pre, post, attributes in graph.edges.data():
                attributes.update(synapses.get((pre, post), {}) | synapses.get(pre, {}))
        self._build(graph)

    def set_input_spikes(self) -> None:
        """Reads the input bricks again. Their spikes count from now, and replace those to come."""
        times, nodes = [], []
        for brick in _layer(self._scaffold, "input"):
            for step, neurons in enumerate(brick["brick"]):
                if len(neurons) == 0:
                    continue
                positions = [self._inputs[neuron] for neuron in neurons if neuron in self._inputs]
                if len(positions) < len(neurons):
                    stray = next(neuron for neuron in neurons if neuron not in self._inputs)
                    warn(f"an input brick names {stray!r}, which is none of its data neurons")
                times += [step] * len(positions)
                nodes += positions
        order = np.argsort(times, kind="stable")
        self._input_times = np.array(times, np.int64)[order] + self._compiled().stats()["steps"]
        self._input_nodes = np.array(nodes, np.int64)[order]

    @property
    def summary(self) -> Summary:
        return Summary(**self._compiled().summary())

    @property
    def stats(self) -> Stats:
        """Since the last reset. On a chip, they include its modelled time and energy."""
        return Stats(**self._compiled().stats())

    def _compiled(self) -> _core.Stepper:
        if self._stepper is None:
            raise RuntimeError("there is no network yet: call compile(scaffold) first")
        return self._stepper

    def _build(self, graph: Any) -> None:
        self._stepper = None
        self._graph = graph
        inputs = _data_neurons(self._scaffold, "input")
        self._inputs = {node: i for i, node in enumerate(graph) if node in inputs}
        numbers = [number for _, number in graph.nodes.data("neuron_number")]
        labels = self._numbers = np.array(numbers, np.int64)
        if not self._records_all:
            outputs = _data_neurons(self._scaffold, "output")
            labels = np.where([node in outputs for node in graph], labels, -1)
        options = self._options | {"seed": (self._seeds or np.random).randint(2**62)}
        self._stepper = _core.Stepper(graph, inputs, labels, self._keeps_voltages, options)
        self.set_input_spikes()


class SimBackend(Backend):
    """spk's simulator."""


class LoihiBackend(Backend):
    """Compiles for Loihi, and runs its emulator."""

    _target = "loihi"


class TrueNorthBackend(Backend):
    """Compiles for TrueNorth, and runs its emulator."""

    _target = "truenorth"
