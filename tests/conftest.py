from pathlib import Path

import pytest


@pytest.fixture
def shared():
    """Public data sets that are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared/data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
