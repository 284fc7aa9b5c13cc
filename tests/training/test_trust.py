import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.analysis.pushes import pushes
from gdmfn.analysis.words import lead_sentence, warning_sentences
from gdmfn.calibration import is_unsure
from gdmfn.data.assemble import assemble
from gdmfn.training.trust import measure_trust
from tests.invented import QUICK, relabelled


def test_a_call_needs_a_majority_and_twice_the_runner_up():
    rows = [
        [0.51, 0.49, 0],
        [0.66, 0.34, 0],
        [0.48, 0.26, 0.26],
        [0.67, 0.33, 0],
        [0.2, 0.55, 0.25],
    ]
    assert is_unsure(np.array(rows)).tolist() == [True, True, True, False, False]


def test_trust_by_hand():
    sure_of_first = np.array([0.95] * 10 + [0.55] * 10)
    targets = np.array([0] * 8 + [1] * 2 + [0] * 5 + [1] * 5)
    trust = measure_trust(np.c_[sure_of_first, 1 - sure_of_first], targets)
    assert trust.calibration_error == pytest.approx((0.15 + 0.05) / 2)
    assert [(band.articles, band.accuracy) for band in trust.reliability] == [(10, 0.5), (10, 0.8)]
    assert (trust.unsure_share, trust.accuracy_when_sure) == (0.5, 0.8)
    assert (trust.coverage[0], trust.coverage[-1]) == ((0.05, 1), (1, 0.65))


def test_close_calls_are_unsure_in_words_and_keep_their_likeliest_class_in_exports(demo):
    run = gdmfn.train(demo, views="words", layers=0, **QUICK)
    table = run.table()
    close = table["p_hoax"].is_between(1 / 3, 2 / 3)
    assert 0 < close.sum() < len(demo) and table["unsure"].equals(close)
    assert (table["prediction"] == "hoax").equals(table["p_hoax"] > 0.5)
    assert [("unsure" in lead_sentence(run, row)) for row in range(len(demo))] == close.to_list()
    assert warning_sentences(run.summary) == []


@pytest.mark.parametrize("size", [40, 360])
def test_a_run_on_random_labels_says_that_it_is_guessing(demo, size):
    labels = np.random.default_rng(1).choice(["a", "b"], size).tolist()
    noise = relabelled(demo, labels + [None] * (len(demo) - size))
    (warning,) = warning_sentences(gdmfn.train(noise, views="words", **QUICK).summary)
    assert "no better than guessing" in warning


def test_a_run_that_learns_only_its_events_words_says_so():
    events, labels = np.repeat([*"abcd"], 40), np.tile(["x", "y"], 80)
    texts = [f"{events[row]}{labels[row]}word n{row}" for row in range(160)]
    dataset = assemble(pl.DataFrame({"text": texts, "label": labels, "group": events}))
    run = gdmfn.train(dataset, views="words", **QUICK)
    assert run.macro_f1 > 0.95
    assert "much worse on unseen events" in warning_sentences(run.summary)[0]


@pytest.fixture(scope="module")
def contrary():
    """Every user posts about one article of each class, and the text says little."""
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 2
    hints = np.where(rng.random(300) < 0.65, labels, 1 - labels)
    articles = {
        "id": [f"a{row}" for row in range(300)],
        "text": [f"hint{hint} n{row}" for row, hint in enumerate(hints)],
        "label": np.array(["x", "y"])[labels],
    }
    pairs = 2 * rng.integers(150, size=(900, 2)) + [0, 1]
    posts = {
        "article_id": [f"a{row}" for row in pairs.ravel()],
        "user_id": [f"u{place // 2}" for place in range(pairs.size)],
    }
    return assemble(pl.DataFrame(articles), pl.DataFrame(posts))


def test_a_learned_compatibility_uses_neighbours_that_disagree(contrary):
    fixed = gdmfn.train(contrary, views="words", learn_compatibility=False, layers=1, **QUICK)
    gdmfn.train(contrary, views="words", name="learned", **QUICK)
    run = gdmfn.open_run("learned")
    assert fixed.macro_f1 < 0.75 and run.macro_f1 > 0.9
    (same, other), _ = run.summary.smoothing.compatibility
    assert same > other
    found = pushes(run, 0)
    assert found.by_article.sum() == pytest.approx(found.after - found.before)


def test_a_learned_compatibility_reads_no_test_label(contrary):
    folds = np.arange(300) // 100
    flipped = np.array(["x", "y"])[np.where(folds == 0, 1 - contrary.targets, contrary.targets)]
    before, after = (
        gdmfn.train(data, folds=folds, views="words,users", members=2)
        for data in (contrary, relabelled(contrary, flipped))
    )
    assert before.summary.folds[0] == after.summary.folds[0]
    assert np.array_equal(before.beliefs.probabilities[:100], after.beliefs.probabilities[:100])
