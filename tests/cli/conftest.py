import os
from pathlib import Path

import pytest
from tools import ROOT, Tools


@pytest.fixture
def spk(tmp_path):
    """The two programs, working in a scratch folder."""
    return Tools(Path(os.environ.get("SPK_BIN", ROOT / "build/bin")), tmp_path)
