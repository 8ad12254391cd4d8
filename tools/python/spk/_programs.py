"""Compiling, running and loading."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._options import Options, PathLike, settled
from ._results import Result, Stats, Summary, framed
from ._sources import Compilable, opened


class Program:
    """A compiled program. `compile` makes one."""

    def __init__(self, compiled: _core.Compiled) -> None:
        self._compiled = compiled

    @property
    def summary(self) -> Summary:
        return Summary(**self._compiled.summary())

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        steps: int | None = None,
        runs: int | None = None,
        stimulus: ArrayLike | None = None,
    ) -> Result:
        """Runs from step 0, with new draws each time.

        `inputs` gives inputs other data for this call, and `steps` replaces `stop after`. With
        `runs`, each output is a list that has an entry for each run. A NIR graph takes a `stimulus`
        in place of the one that it was compiled with.
        """
        return Result(self._compiled, dict(inputs or {}), steps, runs, stimulus)

    def save(self, path: PathLike) -> None:
        """Writes the image, as `spkc -o` does."""
        self._compiled.save(os.fsencode(path))

    def report(self) -> str:
        """The page of `spkc --report`. Its scaffold needs `report=True`."""
        return self._compiled.report({}, None)

    def __repr__(self) -> str:
        return f"Program({self.summary})"

    def _repr_html_(self) -> str:
        return framed(self.report())


class Network:
    """A loaded network, which keeps its state from call to call. `load` makes one."""

    def __init__(self, loaded: _core.Loaded) -> None:
        self._loaded = loaded

    @property
    def summary(self) -> Summary:
        return Summary(**self._loaded.summary())

    @property
    def stats(self) -> Stats:
        """Since the last reset."""
        return Stats(**self._loaded.stats())

    def run(self, steps: float | None = None, *, until: str | None = None) -> dict[str, Any]:
        """Runs to the end, or `steps` more steps, or until a neuron of the output `until` fires.

        Gives the outputs since the last reset.
        """
        return self._loaded.call("run", (steps, until), {})

    def read(self) -> dict[str, Any]:
        """The outputs, without running. A window that has not ended is None."""
        return self._loaded.call("read", (), {})

    def feed(self, /, **inputs: Any) -> None:
        """At step 0, replaces the inputs' data. Later, adds spikes that count from now."""
        self._loaded.call("feed", (), inputs)

    def set(self, /, **tunables: ArrayLike) -> None:
        """Gives tunables new values, which last through resets."""
        for name, values in tunables.items():
            self._loaded.call("set", (name, values), {})

    def set_at(self, tunable: str, positions: ArrayLike, values: ArrayLike) -> None:
        """Sets some of a tunable's elements, by their flat positions."""
        self._loaded.call("set", (tunable, values, positions), {})

    def reset(self) -> None:
        """Goes back to step 0 and the first weights, with new draws."""
        self._loaded.call("reset", (), {})

    def __repr__(self) -> str:
        return f"Network({self.summary})"


def compile(
    program: Compilable,
    params: Mapping[str, Any] | None = None,
    *,
    record: bool | str | Sequence[str] = False,
    report: bool = False,
    **options: Unpack[Options],
) -> Program:
    """Compiles a file, a program's text, a `Source` or a NetworkX graph; or opens an image.

    `record` keeps each run's spikes: all of them, or those of the neurons that match its patterns.
    `report` keeps what the whole report needs.
    """
    return Program(_core.Compiled(*opened(program, params), settled(options, record, report), True))


def run(
    program: Compilable,
    params: Mapping[str, Any] | None = None,
    *,
    inputs: Mapping[str, Any] | None = None,
    steps: int | None = None,
    runs: int | None = None,
    record: bool | str | Sequence[str] = False,
    report: bool = False,
    **options: Unpack[Options],
) -> Result:
    """`compile`, and then `Program.run`."""
    compiled = _core.Compiled(*opened(program, params), settled(options, record, report), False)
    return Program(compiled).run(inputs, steps=steps, runs=runs)


def load(
    program: Compilable, params: Mapping[str, Any] | None = None, **options: Unpack[Options]
) -> Network:
    """Compiles a program as if it stood in `load { … }`, to run it a few steps at a time."""
    return Network(_core.Loaded(*opened(program, params), settled(options)))
