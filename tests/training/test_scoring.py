from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.analysis.pushes import pushes
from gdmfn.analysis.words import scoring_sentences
from gdmfn.data.assemble import assemble
from gdmfn.data.joining import subset
from gdmfn.data.pasted import pasted_dataset
from gdmfn.data.stages import Stage, at_stage, stages_of
from gdmfn.training.prediction import rescore, score_articles
from gdmfn.workspace.catalog import Workspace
from tests.invented import QUICK, relabelled, write_tables

VIEWS = "words,tfidf,users,timeseries"


@pytest.fixture(scope="module")
def run(demo):
    return gdmfn.train(replace(demo, invented=False), views=VIEWS, **QUICK)


def test_an_articles_stage_follows_from_its_posts():
    posts = pl.DataFrame({"article_id": [*"aabcc"], "delay": [5, 9000, 60, 60, None]})
    dataset = assemble(pl.DataFrame({"id": [*"abcd"], "text": [*"abcd"]}), posts)
    assert stages_of(dataset, list(Stage)).tolist() == [0, 1, 0, 2]
    assert stages_of(dataset, [Stage.TEXT]).tolist() == [0, 0, 0, 2]
    assert at_stage(dataset, Stage.FIRST_HOUR).post_counts.tolist() == [1, 1, 1, 0]


def test_text_alone_gets_the_accuracy_that_was_measured_for_it(demo, run):
    alone = run.predict(at_stage(demo, Stage.TEXT))
    measured = run.summary.early[Stage.TEXT].scores.accuracy
    assert (alone["prediction"] == alone["label"]).mean() == pytest.approx(measured, abs=0.005)
    assert 0.65 < measured < run.summary.early[Stage.FIRST_HOUR].scores.accuracy < run.accuracy


def test_a_text_without_posts_is_not_read_as_one_that_nobody_shared():
    """Here silence means "dull", and the text says nothing."""
    ids, viral = [f"a{row}" for row in range(200)], np.arange(200) % 2 == 0
    articles = {"id": ids, "text": [f"same words {one}" for one in ids]}
    shared = np.repeat(np.array(ids)[viral], 6)
    posts = pl.DataFrame({"article_id": shared, "user_id": np.arange(600) % 7, "delay": 9000})
    dataset = assemble(pl.DataFrame(articles | {"label": np.where(viral, "viral", "dull")}), posts)
    trained = gdmfn.train(dataset, views=VIEWS, linear_paths=False, view_dropout=0, **QUICK)
    pasted = trained.predict(pasted_dataset("same words again"))
    assert trained.accuracy > 0.95
    assert pasted["unsure"][0] and pasted["p_dull"][0] == pytest.approx(0.5, abs=0.1)


def test_a_test_folds_labels_do_not_reach_its_corrections(demo):
    folds = np.arange(len(demo)) % 2
    flipped = np.array([*demo.labels])[np.where(folds == 0, 1 - demo.targets, demo.targets)]
    before, after = (
        gdmfn.train(data, folds=folds, views=VIEWS, members=2, epochs=3).summary.folds
        for data in (demo, relabelled(demo, flipped))
    )
    assert before[0].early and before[0].early == after[0].early
    assert before[1].early != after[1].early


def test_unedited_text_gives_the_stored_probabilities_and_an_edit_moves_them(demo, run):
    by_text = run.predict(at_stage(demo, Stage.TEXT))["p_hoax"].to_numpy()
    row = int(np.where(by_text > 0.7, run.beliefs.probabilities[:, 0], 1).argmin())
    hoax, reliable = (demo.articles.row(one, named=True) for one in (row, int(by_text.argmin())))
    same = rescore(run, row, hoax["title"], hoax["text"]).probabilities
    np.testing.assert_allclose(same, run.beliefs.probabilities, atol=1e-6)
    other = rescore(run, row, reliable["title"], reliable["text"])
    assert other.probabilities[row, 0] < run.beliefs.probabilities[row, 0] / 2


def test_articles_unlike_the_training_ones_are_said_to_be(demo, run):
    def notes(*texts):
        return " ".join(run.familiarity.sentences(pasted_dataset(*texts)))

    assert notes(*demo.texts.head(50)) == ""
    assert "another language" in notes("Der Stadtrat hat gestern den neuen Haushalt beschlossen.")
    assert "far longer" in notes(demo.texts[0] * 20)
    assert "never saw" in notes("Quarterly semiconductor revenue exceeded analysts' forecasts.")


def test_predict_writes_the_columns_of_an_export_and_stores_a_run_for_the_pages(
    demo, command, tmp_path
):
    is_new = np.arange(len(demo)) % 6 == 0
    for name, part in (("old", subset(demo, ~is_new)), ("new", subset(demo, is_new))):
        gdmfn.load(*write_tables(tmp_path, part), name=name)
    trained = gdmfn.train("old", name="model", views=VIEWS, layers=1, **QUICK)
    out = tmp_path / "scores.csv"
    code, said, _ = command("predict", "model", "new", "--out", out, "--same-users", "--name", "s")
    table, stored = pl.read_csv(out), gdmfn.open_run("s")
    assert code == 0 and "was right" in said
    assert table.columns == trained.table().columns and table["fold"].is_null().all()
    assert (table["prediction"] == table["label"]).mean() > 0.8
    assert stored.table()["id", "prediction"].equals(table["id", "prediction"])
    found = pushes(stored, len(stored.dataset) - 1)
    assert found.pushers and found.by_article.sum() == pytest.approx(found.after - found.before)
    assert "other people" in command("predict", "model", "new", "--out", out)[1]
    assert command("remove", "new")[0] == 2


def test_the_demos_run_refuses_real_text(demo, run):
    with pytest.raises(gdmfn.UserError, match="invented"):
        score_articles(replace(run, dataset=demo), pasted_dataset("A real text"))


@pytest.mark.parametrize("views", ["tfidf,word2vec,node2vec,timeseries,gnn", "users"])
def test_every_kind_of_view_scores_a_bare_text(demo, views):
    real = replace(demo, invented=False)
    trained = gdmfn.train(real, preset="dmfn", views=views, epochs=2, split="time")
    scored = score_articles(trained, pasted_dataset("Otters run the café"))
    assert scored.table().select("^p_.*$").sum_horizontal()[0] == pytest.approx(1)
    assert scored.stages[-1] == Stage.TEXT


def test_a_pasted_training_article_of_several_lines_is_known_but_an_equal_row_number_is_not():
    texts = [f"Line {n}\n{'A body of some length. ' * 5}{n}" for n in range(40)]
    table = pl.DataFrame({"id": range(40), "text": texts, "label": ["a", "b"] * 20})
    trained = gdmfn.train(assemble(table), views="words", **QUICK)
    assert trained.predict(pasted_dataset(*texts))["fold"].equals(trained.table()["fold"])
    unrelated = assemble(pl.DataFrame({"id": [1, 2], "text": ["Otters vote", "Bridge sings"]}))
    assert trained.predict(unrelated)["fold"].is_null().all()


def test_an_article_that_was_trained_on_and_never_tested_is_marked(demo):
    trained = gdmfn.train(replace(demo, invented=False), views="words", split="time", members=1)
    scored = score_articles(trained, pasted_dataset(demo.texts[int(trained.learned_from.argmax())]))
    assert scored.learned_from[-1] and "learned from 1 of" in scored.summary.scoring_notes[0]
    assert scoring_sentences(scored) == []


def test_the_accuracy_with_known_users_is_not_claimed_for_strangers(demo, run):
    for same_users, claimed in ((True, True), (False, False)):
        scored = score_articles(run, subset(demo, np.arange(len(demo)) < 60), same_users)
        assert any("That applies" in one for one in scoring_sentences(scored)) == claimed
    assert "accuracy on text alone" in scored.summary.scoring_notes[0]


def test_a_scored_run_goes_with_its_own_dataset_and_not_with_a_copy(demo, command, tmp_path):
    gdmfn.train(replace(demo, invented=False), name="model", views="words", layers=0, **QUICK)
    paths = write_tables(tmp_path, subset(demo, np.arange(len(demo)) < 5))
    for name in ("one", "other"):
        gdmfn.load(*paths, name=name)
        command("predict", "model", name, "--out", tmp_path / "out.csv", "--name", f"on {name}")
    command("remove", "one", "--with-runs")
    assert {run.name for run in Workspace().entries("run")} == {"model", "on other"}


def test_the_demo_is_not_tested_on_real_articles(demo):
    real = assemble(pl.DataFrame({"text": [*"ab"], "label": [*demo.labels]}))
    with pytest.raises(gdmfn.UserError, match="invented"):
        gdmfn.train(demo, test=real)
