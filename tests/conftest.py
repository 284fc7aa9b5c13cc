import os
import shutil
from functools import partial
from pathlib import Path

# Before anything imports the hub's client: no test may download a model or find a cached one.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path(__file__).parent / "no-models")}

import pytest
import torch
from hypothesis import settings

import gdmfn
from gdmfn.data.demo import invent_dataset
from gdmfn.jobs.tasks import DemoTask
from gdmfn.progress import SILENT
from gdmfn.workspace.catalog import Workspace
from tests import invented

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GDMFN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def demo():
    return invent_dataset()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return invented.write_transformer(tmp_path_factory.mktemp("transformer"))


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("GDMFN_DATA", "absent"))
    if not folder.is_dir():
        pytest.skip("GDMFN_DATA names no folder")
    return folder


@pytest.fixture
def make_read_only(monkeypatch):
    """As when the owner has shared all that is stored."""

    def switch():
        stored = {one.id for kind in ("dataset", "run") for one in Workspace().entries(kind)}
        monkeypatch.setattr(Workspace, "shared_with_visitors", partial(set, stored))

    return switch


@pytest.fixture
def tables(tmp_path, demo):
    return invented.write_tables(tmp_path, demo)


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `gdmfn ...` in this process, and gives its exit code, output and errors."""
    from gdmfn.cli import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["gdmfn", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return (ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo-home")
    DemoTask().run(Workspace(root), SILENT)
    return root


@pytest.fixture
def demo_run(demo_home, home):
    """The demo, ready in this test's workspace."""
    shutil.copytree(demo_home, home, dirs_exist_ok=True)
    return gdmfn.open_run("demo")
