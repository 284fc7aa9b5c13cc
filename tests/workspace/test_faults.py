import json
import os
import subprocess
import sys

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import gdmfn
from gdmfn import Settings, UserError
from gdmfn.arrays import load_if_whole, save_arrays
from gdmfn.jobs.runner import jobs, new_job, remove, submit
from gdmfn.jobs.tasks import ImportTask, TrainTask
from gdmfn.language.content_cache import encode_cached
from gdmfn.progress import SILENT, Progress
from gdmfn.workspace import store
from gdmfn.workspace.verdicts import Verdicts
from tests.invented import write
from tests.workspace.helpers import contents, edit_manifest, page, press, wait

posix = pytest.mark.skipif(os.name != "posix", reason="sets up its fault by POSIX calls")
KILLED_BEFORE_PUBLISHING = (
    "from gdmfn.workspace.catalog import Workspace; import psutil;"
    "Workspace.publish = lambda *_: psutil.Process().kill()"
)


def notices():
    from gdmfn.ui.damage_notices import damage_notices
    from gdmfn.workspace.catalog import Workspace

    damage_notices(Workspace())


def gdmfn_after(preparation, *arguments, **options):
    """The command in a process of its own, which first runs the code `preparation`."""
    code = f"from gdmfn.cli import main\n{preparation}\nmain()"
    words = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, **options)


def test_a_killed_command_starts_again_from_the_app(stored, tables):
    earlier, names = contents(stored.root), [path.name for path in tables]
    gdmfn_after(KILLED_BEFORE_PUBLISHING, "import", *names, "--name", "new", cwd=tables[0].parent)
    assert [*stored.root.glob("staging/*/articles.parquet")]
    shown = page("data")
    assert "interrupted" in shown.error[0].value
    press(shown, "Start it again")
    (job,) = jobs(stored)
    assert wait(job).result == stored.find("dataset", "new").id
    assert not [*stored.root.glob("staging/*")]
    remove(stored, stored.find("dataset", "new"), with_runs=False)
    assert contents(stored.root) == earlier


def test_an_interrupted_upload_is_kept_until_it_is_dismissed(stored, tables):
    job = new_job(stored)
    upload = write(job.uploads / "a.csv", tables[0].read_bytes())
    submit(stored, ImportTask(paths=[upload], name="new"), job).status().process().kill()
    assert (wait(job).state, upload.exists()) == ("interrupted", True)
    press(shown := page("data"), "Dismiss")
    assert (len(shown.error), upload.exists()) == (0, False)


@posix
def test_a_full_disk_is_named_and_changes_nothing(stored, tables):
    earlier = contents(stored.root)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    ended = gdmfn_after(limit, "import", *tables, "--name", "new")
    assert (ended.returncode, ended.stderr[:23]) == (2, "Error: The disk is full")
    saving = "from gdmfn.arrays import *; save_arrays({'ones': np.ones(9000)}, Path('ones'))"
    assert "OSError: [Errno 27]" in gdmfn_after(f"{limit}\n{saving}", cwd=stored.root).stderr
    assert contents(stored.root) == earlier


@posix
def test_a_read_only_workspace_lists_but_refuses_changes(stored):
    for path in (stored.root, *stored.root.rglob("*")):
        path.chmod(0o555)
    # Root may write anywhere. Another user cannot pass through root's folders, so it starts inside.
    unprivileged = (
        "import os, pathlib, gdmfn.jobs.runner, gdmfn.workspace.catalog as catalog;"
        "catalog.workspace_root = pathlib.Path; os.getuid() or os.setuid(65534)"
    )
    assert "40 articles" in gdmfn_after(unprivileged, "list", cwd=stored.root).stdout
    ended = gdmfn_after(unprivileged, "remove", "run", "--run", cwd=stored.root)
    assert (ended.returncode, "read-only" in ended.stderr) == (2, True)


def test_chinese_reaches_a_western_pipe_as_escapes(stored, demo):
    store.save_dataset(stored, demo, "微博 café")
    western = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    assert "\\u5fae\\u535a café" in gdmfn_after("", "list", **western).stdout


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "name": "cut"}'])
def test_a_damaged_manifest_is_shown_and_removable(stored, demo, command, damage):
    entry = stored.find("dataset", "run")
    write(stored.cache(entry.details["fingerprint"]) / "features", "")
    write(entry.folder / "manifest.json", damage)
    store.save_dataset(stored, demo, "other")
    listed = command("list")[1]
    assert "other: " in listed and f"'{entry.id}' is damaged" in listed
    assert "runs need the dataset" in command("remove", entry.id)[2]
    press(AppTest.from_function(notices).run(timeout=60), "Remove")
    assert not [*stored.damaged(), *stored.entries("run"), *stored.root.glob("cache/*")]
    assert gdmfn.open_dataset("other").fingerprint == demo.fingerprint


def test_a_damaged_summary_is_named(stored):
    edit_manifest(stored.find("run", "run"), lambda manifest: manifest["summary"].pop("folds"))
    with pytest.raises(UserError, match="The run 'run' is damaged"):
        gdmfn.open_run("run")


def test_damaged_cache_files_are_made_again(tmp_path):
    save_arrays({"ones": np.ones(100)}, path := tmp_path / "features")
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    assert load_if_whole(path) is None

    def encoded(encode):
        return encode_cached([["a"]], encode, "model", tmp_path / "one", SILENT).tolist()

    write(tmp_path / "one" / "encodings.sqlite", "not a database " * 20)
    assert encoded(lambda bags: np.ones((1, 2))) == encoded(None) == [[1, 1]]


def test_damaged_verdicts_stop_nothing_else_and_are_kept(stored, command, tmp_path):
    write(stored.root / "verdicts.sqlite", "not a database " * 20)
    dataset = gdmfn.open_dataset("run")
    assert Verdicts(stored).on(dataset).is_empty()
    assert "are damaged" in command("verdicts", "run", "--out", tmp_path / "a.csv")[2]
    press(AppTest.from_function(notices).run(timeout=60), "Set the file aside and start afresh")
    Verdicts(stored).record(dataset, 0, "false")
    (kept,) = stored.root.glob("verdicts-damaged-*")
    assert kept.read_text().startswith("not a database")


def test_a_stopped_test_run_leaves_no_dataset_and_its_cache_goes_with_either(stored, demo):
    def stop(update):
        if [*stored.root.glob("cache/*/*.safetensors")]:
            raise KeyboardInterrupt

    news, other = (store.save_dataset(stored, demo, name) for name in ("news", "other"))
    task = TrainTask(dataset="news", test="run", settings=Settings(views="words"), name="new")
    with pytest.raises(KeyboardInterrupt):
        task.run(stored, Progress(stop))
    stored.remove(other)
    assert [one.name for one in stored.entries("dataset")] == ["news", "run"]
    assert [*stored.root.glob("cache/*")]
    stored.remove(news)
    assert not [*stored.root.glob("cache/*")]


@pytest.mark.parametrize("words", ["list", "remove --cache", "import a.csv --name a", "open a"])
def test_one_newer_entry_refuses_the_whole_workspace(stored, command, words):
    write(stored.root / "runs" / "later" / "manifest.json", json.dumps({"format": 2}))
    earlier = contents(stored.root)
    code, _, errors = command(*words.split())
    assert (code, "newer GDMFN" in errors, contents(stored.root)) == (2, True, earlier)
