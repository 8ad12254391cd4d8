"""Exact computing with spiking neurons: compile and run `.spk` programs from Python."""

from . import _core
from ._data import graph
from ._errors import Error, ProgramWarning
from ._options import Options
from ._programs import Network, Program, compile, load, run
from ._results import Result, Spikes, Stats, Summary
from ._sources import Source, from_scipy

__version__: str = _core.version
TARGETS: tuple[str, ...] = _core.targets

__all__ = [
    "TARGETS",
    "Error",
    "Network",
    "Options",
    "Program",
    "ProgramWarning",
    "Result",
    "Source",
    "Spikes",
    "Stats",
    "Summary",
    "compile",
    "from_scipy",
    "graph",
    "load",
    "run",
]
