import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn import Settings, UserError
from gdmfn.analysis.words import describe_run
from gdmfn.data.assemble import assemble
from gdmfn.data.chronology import article_times
from gdmfn.data.joining import subset, with_test_set
from gdmfn.training.splits import make_folds, validation_parts
from tests.invented import QUICK, relabelled, write_tables

BY_TIME = QUICK | {"split": "time", "views": "words,tfidf,users,timeseries,gnn,node2vec"}


def test_time_tests_the_latest_and_validates_on_the_latest_before_them(demo):
    folds, times = make_folds(demo, Settings(split="time")), article_times(demo)
    assert (folds.of_article == 0).sum() == pytest.approx(len(demo) / 4, abs=2)
    assert times[folds.trained[0]].max() < times[folds.of_article == 0].min()
    ((training, held),) = validation_parts(demo, folds, 0, 1)
    for label in (0, 1):
        of_class = np.where(demo.targets == label, times, np.nan)
        assert np.nanmax(of_class[training]) <= np.nanmin(of_class[held])


def test_nothing_after_the_cutoff_reaches_the_model(demo):
    folds = make_folds(demo, Settings(split="time"))
    later, old = pl.Series(folds.of_article == 0), demo.articles["id"].filter(folds.trained[0])
    rewritten = demo.articles.with_columns(
        title=pl.when(later).then(pl.lit("Quite new ") + pl.col("id")).otherwise("title"),
        label=pl.when(later).then(pl.lit("hoax")).otherwise("label"),
    )
    afterthoughts = pl.DataFrame({"article_id": old}).with_columns(
        user_id=pl.lit("latecomer"), text=pl.lit("debunked"), time=demo.posts["time"].max()
    )
    posts = demo.posts.with_columns(screen_name="user_id")
    changed = assemble(rewritten, pl.concat([posts, afterthoughts], how="diagonal"))
    before, after = (
        gdmfn.train(data, **BY_TIME) for data in (assemble(demo.articles, posts), changed)
    )
    assert before.summary.folds == after.summary.folds
    for name, value in before.model.arrays.items():
        assert np.sum(value != after.model.arrays[name]) == 0, name
    assert "No tested article is “reliable”" in " ".join(describe_run(after.summary))
    again = before.predict(before.dataset)
    np.testing.assert_allclose(again["p_hoax"], before.table()["p_hoax"], atol=1e-4)


def test_time_needs_dates_and_leaves_out_articles_without_one(demo):
    with pytest.raises(UserError, match="0 of the 360 labelled ones have a date"):
        gdmfn.train(assemble(demo.articles.drop("published")), split="time")
    dates = demo.articles["published"].scatter([0, 1], None)
    folds = make_folds(assemble(demo.articles.with_columns(dates)), Settings(split="time"))
    assert not folds.trained[0, :2].any() and (folds.of_article[:2] < 0).all()
    assert "for lack of a date: 2" in folds.notes[1]


@pytest.fixture
def halves(demo):
    """Both hold the first three articles."""
    rows = np.arange(len(demo))
    return subset(demo, (rows % 4 > 0) | (rows < 3)), subset(demo, (rows % 4 == 0) | (rows < 3))


def test_a_test_set_keeps_its_ids_and_takes_the_training_spelling(halves):
    training, test = (assemble(half.articles.drop("id")) for half in halves)
    both = with_test_set(
        training, relabelled(test, test.articles["label"].str.to_uppercase()), None
    )
    assert list(both.labels) == ["hoax", "reliable"]
    assert len(both) == len(training) + len(test) - 3 == both.articles["id"].n_unique()
    assert both.articles["id"].tail(both.test_articles).equals(test.articles["id"])


def test_test_users_are_strangers_unless_they_are_known_to_be_the_same(halves):
    def crossing(both):
        split = len(both) - both.test_articles
        return (both.engagements[:split] @ both.engagements[split:].T).nnz

    apart = with_test_set(*halves, None)
    assert not crossing(apart) and "same_users" in " ".join(apart.notes)
    assert crossing(with_test_set(*halves, True))
    assert crossing(with_test_set(*(replace(half, platform="otternet") for half in halves), None))


def test_the_test_sets_labels_change_none_of_its_probabilities(halves):
    training, test = halves
    settings = {"members": 2, "epochs": 4, "same_users": True, "clamp": True, "layers": 2}
    before, after = (
        gdmfn.train(training, test=one, views="words,users", **settings)
        for one in (test, relabelled(test, test.articles["label"].reverse()))
    )
    assert np.array_equal(before.beliefs.probabilities, after.beliefs.probabilities)
    assert before.macro_f1 > after.macro_f1 + 0.1


def test_a_fixed_test_set_from_the_command_line(halves, command, tmp_path):
    for name, half in zip(("past", "exam"), halves, strict=True):
        command("import", *write_tables(tmp_path, half), "--name", name)
    train = "train", "past", "--test", "exam", "--views", "words", "--json", "--name"
    assert command(*train, "no", "--split", "group")[0] == 2
    for name in ("one", "two"):
        assert json.loads(command(*train, name)[1])["split"] == "test"
    command("export", "one", "--out", tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv", infer_schema_length=None)
    assert table.filter(fold=0)["id"].equals(halves[1].articles["id"])
    assert table["fold"].null_count() == len(halves[0]) - 3

    def stored():
        return {one["name"] for one in json.loads(command("list", "--json")[1])["datasets"]}

    assert stored() == {"past", "exam", "past + exam"}
    assert command("remove", "exam")[0] == 2
    assert command("remove", "exam", "--with-runs")[0] == 0
    assert stored() == {"past"}
