import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import spk

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(params=spk.TARGETS)
def target(request):
    return request.param


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def programs():
    """The folder of spkc and spkrun."""
    return Path(os.environ.get("SPK_BIN", ROOT / "build/bin"))


@pytest.fixture
def script():
    """Runs code in a Python of its own, and gives what it prints."""

    def run(code):
        command = [sys.executable, "-B", "-c", textwrap.dedent(code)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run
