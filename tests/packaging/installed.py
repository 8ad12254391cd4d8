"""What every form of installation must be able to do."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGETS = ["sim", "loihi", "truenorth"]
DISTANCES = [0, 4, 7, 15, 13, 20, 23, None]  # In examples/data/town.gr, from vertex 1.


def call(*command, cwd="/", **variables):
    """What the command prints. It cannot see the build tree's package."""
    environment = {**os.environ, "PYTHONPATH": "", **{k: str(v) for k, v in variables.items()}}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_programs(programs, share, scratch):
    example = share / "spk/examples/shortest_path.spk"
    call(programs / "spkc", example, "-o", scratch / "town.spkb")
    runs = [[scratch / "town.spkb"], *([example, "--target", target] for target in TARGETS)]
    for arguments in runs:
        printed = call(programs / "spkrun", *arguments, "--json")
        assert json.loads(printed)["outputs"] == {"distance": DISTANCES}
