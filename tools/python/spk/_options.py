"""The options that `compile`, `run` and `load` share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

PathLike = str | os.PathLike[str]

_STDLIB = os.fsencode((Path(__file__).parent / "share/spk/stdlib").resolve())


class Options(TypedDict, total=False):
    """Each has the meaning and the default of its flag in `spkrun`."""

    target: str | None
    seed: int
    threads: int | None
    #: -O
    optimize: bool
    #: --optimize
    objective: Literal["neurons", "steps"]
    approximate: bool
    chip: PathLike | None
    chips: int | None
    #: -I
    include: PathLike | Sequence[PathLike]
    check: bool
    #: These three are for a NIR file. The stimulus has a row for each step.
    dt: float | None
    reset: Literal["value", "subtract"]
    stimulus: ArrayLike | None


_DEFAULTS: Options = {
    "target": None,
    "seed": 0,
    "threads": None,
    "optimize": False,
    "objective": "neurons",
    "approximate": False,
    "chip": None,
    "chips": None,
    "include": (),
    "check": False,
    "dt": None,
    "reset": "value",
    "stimulus": None,
}
_CHOICES = {"objective": ("neurons", "steps"), "reset": ("value", "subtract")}


def settled(
    given: Options, record: bool | str | Sequence[str] = False, report: bool = False
) -> dict[str, Any]:
    """All the options, as the extension takes them."""
    if unknown := given.keys() - _DEFAULTS.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; these exist: {', '.join(_DEFAULTS)}")
    options: dict[str, Any] = {**_DEFAULTS, **given}
    for name, choices in _CHOICES.items():
        if options[name] not in choices:
            raise ValueError(f"{name!r} is one of {choices}, not {options[name]!r}")
    folders = options["include"]
    if isinstance(folders, str | os.PathLike):
        folders = [folders]
    if options["threads"] is None:
        options["threads"] = len(os.sched_getaffinity(0))
    return options | {
        "stdlib": _STDLIB,
        "fewest_steps": options["objective"] == "steps",
        "subtracts": options["reset"] == "subtract",
        "include": [os.fsencode(folder) for folder in folders],
        "chip": options["chip"] and os.fsencode(options["chip"]),
        "record": bool(record),
        "patterns": [record] if isinstance(record, str) else () if record is True else record or (),
        "report": report,
    }
