import json

import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.analysis.reasons import reasons
from gdmfn.analysis.words import warning_sentences
from gdmfn.files import APP_FOLDER
from gdmfn.views import plugins
from tests.invented import QUICK, write

PLUGIN = """
import gdmfn, pathlib

class Length(gdmfn.DenseView):
    name = "length"
    files = (pathlib.Path(__file__).with_name("power.txt"),)

    def measure(self, state, dataset, progress):
        assert not dataset.labels
        return dataset.texts.str.len_chars().to_numpy()[:, None] ** float(self.files[0].read_text())
"""


@pytest.fixture
def news(tables):
    return gdmfn.load(*tables, name="news")


@pytest.fixture
def folds(news, command, tmp_path):
    """The exported folds, and a noisy guess at each article in each."""
    assert command("folds", "news", "--split=kfold", "--out", tmp_path / "folds.csv")[0] == 0
    table = pl.read_csv(tmp_path / "folds.csv")
    noise = np.random.default_rng(0).standard_normal(table.height)
    hoax = 1 / (1 + np.exp(-(1 - 2 * np.tile(news.targets, 4) + 1.3 * noise)))
    return table.with_columns(p_HOAX=hoax, p_reliable=1 - hoax)


def saved(table, path):
    table.write_csv(path, separator=";", decimal_comma=True)
    return str(path)


def test_probabilities_by_fold_are_layer_0_and_get_smoothed(folds, tmp_path):
    assert folds.filter(pl.col("role") != "train")["label"].is_null().all()
    path = saved(folds.sample(fraction=1, shuffle=True, seed=0), tmp_path / "mine.csv")
    gdmfn.train("news", name="mine", split="kfold", probabilities=path)
    run = gdmfn.open_run("mine")
    tested = run.table().join(folds.filter(role="test"), "id", maintain_order="left")
    assert run.beliefs.layers[0, :, 0] == pytest.approx(tested["p_HOAX"].to_numpy(), abs=1e-5)
    assert run.macro_f1 > run.macro_f1_by_layer[0]
    assert not run.summary.may_have_seen_test_labels
    assert reasons(run, 0).words == {}


@pytest.mark.parametrize("setting", ["probabilities", "table"])
def test_numbers_that_do_not_come_by_fold_are_marked(folds, tmp_path, setting):
    path = saved(folds.filter(role="test"), tmp_path / "mine.csv")
    run = gdmfn.train("news", views="table", **QUICK, **{setting: path})
    assert "may have seen test labels" in warning_sentences(run.summary)[0]
    assert run.macro_f1 > 0.7


def test_the_time_splits_one_fold_comes_back_into_a_study(tables, tmp_path, command, monkeypatch):
    monkeypatch.setattr("gdmfn.studies.pools.side_by_side", lambda device: 1)
    articles = pl.read_csv(tables[0]).with_columns(id="-" + pl.col("id"))
    articles.write_csv(tables[0])
    gdmfn.load(tables[0], name="dashes")
    command("folds", "dashes", "--split=time", "--out", path := tmp_path / "mine.csv")
    pl.read_csv(path).with_columns(p_hoax=0.4, p_reliable=0.6).write_csv(path)
    options = "--split=time", f"--set=probabilities={path}", "--grid=layers=1,2", "--json"
    code, out, errors = command("ablate", "dashes", *options)
    assert code == 0, errors
    assert [arm["may_have_seen_test_labels"] for arm in json.loads(out)] == [False] * 3


def test_each_fold_reads_only_its_own_vectors(folds, news, tmp_path):
    telling = np.tile(news.targets, 4) * (folds["fold"] == 2).to_numpy()
    noise = np.random.default_rng(0).random(folds.height)
    vectors = folds.select("id", "fold", "role", vector=np.column_stack([telling, noise]))
    vectors.write_parquet(path := tmp_path / "mine.parquet")
    run = gdmfn.train("news", views="table", table=str(path), layers=0, **QUICK)
    right = run.table().group_by("fold").agg((pl.col("label") == pl.col("prediction")).mean())
    assert right.filter(pl.col("label") > 0.7)["fold"].to_list() == [2]
    assert not run.summary.may_have_seen_test_labels


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t[1:], "lacks 1 of the 360 articles in fold 0, such as 'story-1'"),
        (lambda t: pl.concat([t, t[:1]]), "'story-1' twice"),
        (lambda t: t.drop("p_reliable"), "lacks p_reliable"),
        (lambda t: t.drop("role"), "needs the 'role' column"),
        (lambda t: t.drop("id"), "needs a column 'id'"),
        (lambda t: t.with_columns(p_HOAX=3.0), "add up to 1"),
        (lambda t: t.with_columns(p_HOAX=None), "not a number"),
        (lambda t: t.filter(pl.col("fold") < 3), "other folds"),
        (lambda t: t.with_columns(fold=3 - pl.col("fold")), "other folds"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(folds, tmp_path, spoil, message):
    with pytest.raises(gdmfn.UserError, match=message):
        gdmfn.train("news", split="kfold", probabilities=saved(spoil(folds), tmp_path / "bad.csv"))


def test_the_manuals_doc2vec_view_trains_and_scores_new_articles(news, monkeypatch):
    monkeypatch.setenv("GDMFN_PLUGINS", str(APP_FOLDER / "docs/examples/doc2vec.py"))
    gdmfn.train("news", name="mine", views="doc2vec", layers=0, **QUICK)
    run = gdmfn.open_run("mine")
    assert run.macro_f1 > 0.6
    assert (run.predict(news)["prediction"] == run.table()["prediction"]).mean() > 0.85


def test_editing_a_plugins_code_or_files_makes_its_features_again(
    news, tmp_path, monkeypatch, home
):
    package = tmp_path / "lab_views"
    write(
        package / "__init__.py",
        PLUGIN.replace('"power.txt"', '"../power.txt"').replace("with_name", "parent.joinpath"),
    )
    power = write(tmp_path / "power.txt", "1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("GDMFN_PLUGINS", "lab_views")

    def trained():
        plugins._views_in.cache_clear()
        run = gdmfn.train("news", views="length", layers=0, **QUICK)
        return run, len([*home.glob("cache/*/length-*")])

    (first, once), (_, again) = trained(), trained()
    write(power, "2")
    assert (once, again, trained()[1]) == (1, 1, 2)
    write(package / "helper.py", "")
    assert trained()[1] == 3
    with pytest.raises(gdmfn.UserError, match="plug-in has changed"):
        first.predict(news)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import gdmfn", "import absent", "failed to load"),
        ('"length"', '"words"', "like one of GDMFN's"),
        ("[:, None]", "", r"gave \(360,\) values"),
        ("def measure", "def other", "needs a `measure` method"),
    ],
)
def test_a_faulty_plugin_is_explained(news, tmp_path, monkeypatch, old, new, message):
    write(tmp_path / "power.txt", "1")
    monkeypatch.setenv("GDMFN_PLUGINS", str(write(tmp_path / "own.py", PLUGIN.replace(old, new))))
    with pytest.raises(gdmfn.UserError, match=message):
        gdmfn.train("news", views="length", **QUICK)
