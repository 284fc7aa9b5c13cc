import shutil
from pathlib import Path

import pytest

from gdmfn.workspace.catalog import Workspace


@pytest.fixture
def stored(home):
    """A workspace with a small dataset, a run and a verdict. The first two are named 'run'."""
    shutil.copytree(Path(__file__).parent.parent / "stored" / "format-1", home)
    return Workspace()
