"""The options that `compile`, `run` and `load` share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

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
}


def settled(
    given: Options, record: bool | str | Sequence[str] = False, report: bool = False
) -> dict[str, Any]:
    """All the options, as the extension takes them."""
    if unknown := given.keys() - _DEFAULTS.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; these exist: {', '.join(_DEFAULTS)}")
    options: dict[str, Any] = {**_DEFAULTS, **given}
    if options["objective"] not in ("neurons", "steps"):
        raise ValueError(f"the objective is 'neurons' or 'steps', not {options['objective']!r}")
    folders = options["include"]
    if isinstance(folders, str | os.PathLike):
        folders = [folders]
    if options["threads"] is None:
        options["threads"] = len(os.sched_getaffinity(0))
    return options | {
        "stdlib": _STDLIB,
        "fewest_steps": options["objective"] == "steps",
        "include": [os.fsencode(folder) for folder in folders],
        "chip": options["chip"] and os.fsencode(options["chip"]),
        "record": bool(record),
        "patterns": [record] if isinstance(record, str) else () if record in (0, 1) else record,
        "report": report,
    }
