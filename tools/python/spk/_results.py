"""What compiling and running give."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


@dataclass(slots=True)
class Summary:
    """The figures of `spkc --json`. They count what is on the chip."""

    target: str
    neurons: int
    synapses: int
    cores: int
    chips: int
    time_scale: int
    exact: bool


@dataclass(slots=True)
class Stats:
    """The figures of `spkrun --json`, in the source's terms."""

    neurons: int
    synapses: int
    steps: int
    spikes: int
    synaptic_events: int
    run_seconds: float
    chip_seconds: float | None = None
    chip_joules: float | None = None


class Spikes:
    """The recorded spikes as columns, sorted by run, time and neuron."""

    def __init__(
        self,
        trace: _core.Trace,
        ticks: NDArray[np.int64],
        neuron: NDArray[np.int64],
        run_ends: NDArray[np.int64],
        ticks_per_step: int,
    ) -> None:
        #: In steps. They are floats if a delay is fractional.
        self.time: NDArray[Any] = ticks if ticks_per_step == 1 else ticks / ticks_per_step
        #: A position in `names`.
        self.neuron = neuron
        self._trace = trace
        self._run_ends = run_ends

    @cached_property
    def run(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self._run_ends)), np.diff(self._run_ends, prepend=0))

    @cached_property
    def names(self) -> list[str]:
        """Of the recorded neurons, whether they fired or not."""
        return self._trace.names()

    def __len__(self) -> int:
        return len(self.neuron)

    def __repr__(self) -> str:
        return f"<{len(self)} spikes>"


class Result(Mapping[str, Any]):
    """The outputs of a run, by name. Pickle `outputs` or `stats`, and not the whole."""

    def __init__(
        self,
        compiled: _core.Compiled,
        inputs: dict[str, Any],
        steps: int | None,
        runs: int | None,
        stimulus: object,
    ) -> None:
        self._compiled = compiled
        self.outputs, figures, self._trace, spikes = compiled.run(inputs, steps, runs, stimulus)
        self.stats = Stats(**figures)
        self._spikes = Spikes(self._trace, *spikes) if spikes else None

    @property
    def spikes(self) -> Spikes:
        if self._spikes is None:
            raise AttributeError("no spikes were kept: compile or run with record=True")
        return self._spikes

    def report(self) -> str:
        """The page of `spkrun --report`. Its scaffold, raster and voltages need `report=True`."""
        return self._compiled.report(self.outputs, self._trace)

    def __getitem__(self, name: str) -> Any:
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        return f"Result({self.outputs})"

    def _repr_html_(self) -> str:
        return framed(self.report())


def framed(page: str) -> str:
    """A whole page inside a notebook. Neither's scripts or styles can reach the other."""
    return (
        f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 640px; border: 0; resize: vertical"></iframe>'
    )
