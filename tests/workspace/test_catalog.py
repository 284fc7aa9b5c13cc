import json

import polars as pl
import pytest

import gdmfn
from gdmfn import UserError
from gdmfn.exports.tables import csv_bytes
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Workspace
from tests.invented import QUICK


def test_a_dataset_comes_back_whole(demo):
    entry = store.save_dataset(Workspace(), demo, "../a name: with $ marks")
    again = gdmfn.open_dataset(entry.name)
    assert (again.fingerprint, again.labels, again.invented) == (
        demo.fingerprint,
        demo.labels,
        True,
    )
    assert entry.folder.parent == Workspace().root / "datasets"


def test_a_taken_name_never_overwrites(demo):
    first = store.save_dataset(Workspace(), demo, "news")
    with pytest.raises(UserError, match="already"):
        store.save_dataset(Workspace(), demo.without_labels(), "news")
    assert store.save_dataset(Workspace(), demo, "news", rename=True).name == "news-2"
    assert Workspace().find("dataset", "news") == first


def test_a_failure_while_saving_leaves_nothing(demo, home, monkeypatch):
    run, entry = (
        gdmfn.train(demo, views="words", **QUICK),
        store.save_dataset(Workspace(), demo, "news"),
    )
    save = store.save_arrays

    def fill_the_disk(arrays, path):
        save(arrays, path)
        if path.stem == "model":
            raise OSError("No space left on device")

    monkeypatch.setattr(store, "save_arrays", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        store.save_run(Workspace(), run, entry, "run")
    assert not [*home.glob("runs/*"), *home.glob("staging/*")]


def test_only_formats_without_code_are_stored_and_removal_takes_them_all(tables, home):
    gdmfn.train(gdmfn.load(*tables, name="news"), name="run", **QUICK)
    suffixes = {file.suffix for file in home.glob("*/*/*")}
    assert suffixes == {".json", ".parquet", ".safetensors", ".sqlite"}
    assert [*home.glob("cache/*/*")]
    dataset = Workspace().find("dataset", "news")
    with pytest.raises(UserError, match="runs need the dataset"):
        Workspace().remove(dataset)
    Workspace().remove(dataset, with_runs=True)
    assert not [*home.glob("*/*")]


def test_a_damaged_file_and_a_newer_format_are_named(demo):
    entry = store.save_dataset(Workspace(), demo, "news")
    (entry.folder / "posts.parquet").write_bytes(b"cut")
    with pytest.raises(UserError, match="'news' is damaged"):
        gdmfn.open_dataset("news")
    manifest = entry.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="newer GDMFN"):
        gdmfn.open_dataset("news")


def test_text_never_becomes_a_formula_in_csv():
    table = pl.DataFrame({"id": ["=1+1", "@x", "-1", "plain", None], "n": [-2] * 5})
    assert csv_bytes(table).decode().split() == [
        "id,n",
        "'=1+1,-2",
        "'@x,-2",
        "-1,-2",
        "plain,-2",
        ",-2",
    ]
