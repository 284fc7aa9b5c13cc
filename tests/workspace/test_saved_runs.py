import io
import json
import shutil
import zipfile
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
from safetensors.torch import load_file, save_file

import gdmfn
from gdmfn import UserError
from gdmfn.arrays import load_arrays, save_arrays
from gdmfn.jobs.tasks import LayoutTask
from gdmfn.progress import SILENT
from gdmfn.settings import GraphChoice
from gdmfn.tetrathlon.folders import SHIPPED, WEIGHTS
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.provenance import provenance
from gdmfn.workspace.saved_runs.opening import open_saved_run
from gdmfn.workspace.saved_runs.saving import write_saved_run
from tests.workspace.helpers import contents, edit_manifest, page


@pytest.fixture
def student(tmp_path):
    return Workspace(tmp_path / "student")


def members_of(workspace):
    write_saved_run(workspace, workspace.find("run", "run"), file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def opened(workspace, members):
    path = workspace.root.parent / "lesson.gdmfn"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return open_saved_run(workspace, path)


def about(members, **changes):
    return {"about.json": json.dumps(json.loads(members["about.json"]) | changes)}


def articles(members, change):
    change(pl.read_parquet(members["dataset/articles.parquet"])).write_parquet(file := io.BytesIO())
    return {"dataset/articles.parquet": file.getvalue()}


def test_a_run_opens_elsewhere_once_under_its_id_and_scores(
    stored, student, demo, command, tmp_path, monkeypatch
):
    entry, run, file = stored.find("run", "run"), gdmfn.open_run("run"), tmp_path / "a.gdmfn"
    LayoutTask(dataset="run").run(stored, SILENT)
    (entry.folder / "later.json").write_text("[1]")
    edit_manifest(entry, lambda manifest: manifest["summary"].update(later=2))
    assert command("export", "run", "--out", file)[0] == 0

    monkeypatch.setenv("GDMFN_HOME", str(student.root))
    own = store.save_dataset(student, demo, "run")
    assert "Opened as the run 'run', on run-2: 40 articles" in command("open", file)[1]
    before = contents(student.root)
    assert "Already here" in command("open", file)[1]
    assert contents(student.root) == before

    copy, again = student.find("run", entry.id), gdmfn.open_run(entry.id)
    assert student.find("dataset", "run") == own
    assert again.table().equals(run.table())
    assert again.predict(run.dataset)["prediction"].equals(run.table()["prediction"])
    assert (copy.details["summary"]["later"], (copy.folder / "later.json").read_text()) == (
        2,
        "[1]",
    )
    assert store.load_layout(student, student.find("dataset", "run-2"), GraphChoice())
    assert not [*student.root.glob("verdicts*"), *student.root.glob("cache/*/layout*")]

    store.save_dataset(student, demo.without_labels(), "newest")
    assert page("train", run=entry.id).selectbox(key="menu-run").value == entry.id


def test_the_authors_folders_stay_behind(stored, student):
    entry, folder = stored.find("run", "run"), "/home/ann lee/secret"

    def name_folders(manifest):
        manifest["summary"]["settings"]["encoder"] = f"{folder}/bert"
        manifest["summary"]["left_out"] = {"tone": f"there is no trained model in {folder}/tone"}

    edit_manifest(entry, name_folders)
    save_arrays({"views/sentence/model": [f"{folder}/bert"]}, entry.folder / store.MODEL)
    members = members_of(stored)
    assert not any(b"secret" in one or b"satire" in one for one in members.values())
    assert "encoder set to 'bert'" in store.load_summary(opened(student, members)).notes[0]


@pytest.mark.parametrize("setting", ["probabilities", "encoder", "vectors", "table"])
def test_a_run_is_not_repeated_without_the_file_that_stayed_behind(stored, student, setting):
    entry, dataset = stored.find("run", "run"), gdmfn.open_dataset("run")
    copy = opened(student, members_of(stored))
    assert provenance(student, copy, dataset)["command"]
    student.remove(copy)
    edit_manifest(entry, lambda one: one["summary"]["settings"].update({setting: "/ann/own.csv"}))
    found = provenance(student, opened(student, members_of(stored)), dataset)
    assert found["command"] is None
    assert f"{setting} set to 'own.csv'" in found["note"]
    assert "cannot be repeated from here" in found["note"]


@pytest.mark.parametrize("name", ["beliefs.safetensors", store.MODEL, "posts.parquet"])
def test_opening_says_if_the_copy_already_here_is_damaged(stored, student, name):
    entry = opened(student, members := members_of(stored))
    next(student.root.rglob(name)).write_bytes(b"cut")
    with pytest.raises(UserError, match="already here, but damaged"):
        opened(student, members)
    student.remove(entry)
    dataset = student.find("dataset", (entry := opened(student, members)).details["dataset"])
    assert store.load_run(entry, store.load_dataset(dataset)).model


@pytest.mark.parametrize("own", [False, True])
def test_a_model_travels_only_with_the_shipped_tetrathlon(stored, student, tmp_path, own):
    folder, dataset = shutil.copytree(SHIPPED, tmp_path / "mine"), gdmfn.open_dataset("run")
    if own:
        save_file(load_file(SHIPPED / WEIGHTS), folder / WEIGHTS, {"trained by": "Ann"})
    run = gdmfn.train(dataset, views="tone", tetrathlon=str(folder), members=1, layers=0)
    stored.remove(stored.find("run", "run"))
    store.save_run(stored, run, stored.find("dataset", "run"), "run")
    copy = store.load_run(opened(student, members_of(stored)), dataset)
    with pytest.raises(UserError, match="no model") if own else nullcontext():
        copy.predict(dataset)


def test_a_file_cannot_choose_a_model_a_cache_or_what_goes_with_it(stored, student, tmp_path):
    members = members_of(stored)
    described, dataset = json.loads(members["about.json"]), gdmfn.open_dataset("run")
    victim = store.save_dataset(student, dataset, "mine")
    described["run"]["summary"]["settings"]["tetrathlon"] = "/elsewhere"
    described["run"] |= {"dataset": victim.id, "format": 99}
    described["dataset"] |= {"fingerprint": dataset.fingerprint, "made_from": [victim.id]}
    save_arrays({"views/sentence/model": ["stranger/model"]}, model := tmp_path / "model")
    members |= {"run/model.safetensors": model.read_bytes(), **about(members, **described)}
    members |= articles(members, lambda table: table.with_columns(text=pl.lit("other words")))

    entry = opened(student, members)
    theirs = student.find("dataset", entry.details["dataset"])
    run = store.load_run(entry, store.load_dataset(theirs))
    assert theirs.details["fingerprint"] != dataset.fingerprint
    assert (student.dependants(victim), run.summary.settings.tetrathlon) == ([], None)
    with pytest.raises(UserError, match="no model"):
        run.predict(dataset)


@pytest.mark.parametrize(
    "change",
    [
        lambda name, value: (name.replace("offsets", "other"), value),
        lambda name, value: (name, np.zeros(7) if "offsets" in name else value),
        lambda name, value: (name, ["text"] if "offsets" in name else value),
        lambda name, value: (name.replace("networks/1", "other"), value),
        lambda name, value: (name.replace("terms", "other"), value),
    ],
    ids=["name", "shape", "kind", "no network", "no state"],
)
def test_weights_that_do_not_fit_get_a_message(stored, change):
    path = stored.find("run", "run").folder / store.MODEL
    save_arrays(dict(change(*one) for one in load_arrays(path).items()), path)
    with pytest.raises(UserError, match="model is damaged"):
        gdmfn.open_run("run").predict(gdmfn.open_dataset("run"))


BAD_FILES = {
    "newer": (lambda m: about(m, format=2) | {"new/thing": ""}, "newer GDMFN"),
    "id is a path": (lambda m: about(m, run_id="../../escape"), "damaged"),
    "member is a path": (lambda m: {"run/../../../escape.json": ""}, "damaged"),
    "a pickle": (lambda m: {"run/model.pkl": ""}, "damaged"),
    "a manifest": (lambda m: {"run/manifest.json": "{}"}, "damaged"),
    "no summary": (lambda m: about(m, run={}), "damaged"),
    "not a record": (lambda m: {"about.json": "[" * 100_000}, "damaged"),
    "cut table": (lambda m: {"dataset/posts.parquet": b"PAR1"}, "damaged"),
    "cut arrays": (lambda m: {"run/beliefs.safetensors": b"cut"}, "damaged"),
    "other columns": (lambda m: articles(m, lambda table: table.drop("url")), "damaged"),
    "other rows": (
        lambda m: articles(m, lambda t: pl.concat([t, t.with_columns(pl.col("id") + "x")])),
        "damaged",
    ),
    "many files": (lambda m: {f"run/{n}.json": "" for n in range(70)}, "64 files"),
    "vast": (lambda m: {"run/big.json": bytes(21 * 10**6)}, "20,000,000 bytes"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_refused_and_stores_nothing(stored, student, tmp_path, case):
    (change, message), members = BAD_FILES[case], members_of(stored)
    with pytest.raises(UserError, match=message):
        opened(student, members | change(members))
    assert not [*contents(student.root), *tmp_path.rglob("escape*")]


def test_a_layout_of_other_articles_is_refused(stored, student, tmp_path):
    layout = {"positions": np.zeros((40, 2)), "communities": np.zeros(40, int)}
    save_arrays(layout | {"edges": np.array([[0, 40]])}, path := tmp_path / "layout")
    with pytest.raises(UserError, match="damaged"):
        opened(student, members_of(stored) | {"dataset/layout.safetensors": path.read_bytes()})


def test_a_read_only_page_neither_saves_nor_opens(stored, make_read_only):
    def offered():
        shown = page("train")
        labels = {one.label for one in (*shown.expander, *shown.get("download_button"))}
        return labels & {"Open a saved run", "Save as one file"}

    assert len(offered()) == 2
    make_read_only()
    assert not offered()
