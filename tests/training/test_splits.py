import numpy as np
import polars as pl
import pytest

from gdmfn import Settings, UserError
from gdmfn.data.assemble import assemble
from gdmfn.training.metrics import score_folds
from gdmfn.training.splits import make_folds, validation_parts


def dataset(labels, groups=None, texts=None):
    texts = texts or [f"text {number}" for number in range(len(labels))]
    columns = {"text": texts, "label": list(labels), "group": list(groups or [None] * len(labels))}
    return assemble(pl.DataFrame(columns))


def test_kfold_is_stratified_and_keeps_copies_together():
    texts = [f"text {n}" for n in range(40)] + [
        f"TEXT  {n} http://t.example/{n}" for n in range(40)
    ]
    data = dataset(("a" * 32 + "b" * 8) * 2, texts=texts)
    folds = make_folds(data, Settings())
    assert np.array_equal(folds.of_article[:40], folds.of_article[40:])
    assert np.bincount(folds.of_article[data.targets == 1]).tolist() == [4] * 4
    for _, part in validation_parts(data, folds, 0, 5):
        assert set(part[part < 40] + 40) == set(part[part >= 40])


@pytest.mark.parametrize(
    ("labels", "groups", "kind", "count"),
    [
        ("ab" * 6, "xxxxyyyyzzzz", "group", 3),
        ("ab" * 6, "xxxxxxyyyyyy", "kfold", 4),
        ("aaaabbbbbbbb", "xxxxyyyyzzzz", "kfold", 4),
        ("ab" * 20, ["x", "y", "z"] + [None] * 37, "kfold", 4),
        ("ab" * 20, [str(n // 2) for n in range(40)], "group", 4),
    ],
)
def test_the_default_split(labels, groups, kind, count):
    folds = make_folds(dataset(labels, groups), Settings())
    assert (folds.kind, len(set(folds.of_article))) == (kind, count)


def test_a_text_repeated_in_another_group_is_never_both_learned_and_judged():
    texts = [f"text {n % 40 if n % 40 < 6 else n}" for n in range(120)]
    data = dataset("ab" * 60, "x" * 40 + "y" * 40 + "z" * 40, texts)
    folds = make_folds(data, Settings())
    assert (folds.kind, folds.copies_left_out, len(folds.training_rows(0))) == ("group", 18, 68)


def test_a_notice_under_many_headlines_does_not_make_them_one_article():
    columns = {"title": [f"news {n}" for n in range(40)], "text": ["Accept cookies. " * 9] * 40}
    assert assemble(pl.DataFrame(columns)).wordings.n_unique() == 40


def test_a_tiny_group_is_not_a_networks_whole_validation():
    data = dataset("ab" * 75 + "a", "w" * 50 + "x" * 50 + "y" * 50 + "z")
    ((_, held),) = validation_parts(data, make_folds(data, Settings()), 0, 1)
    assert len(held) == 50


def test_under_group_validation_holds_out_whole_training_groups(demo):
    folds, towns = make_folds(demo, Settings(split="group")), demo.articles["group"].to_numpy()
    held = [set(towns[part]) for _, part in validation_parts(demo, folds, 0, 5)]
    assert sorted(town for (town,) in held) == folds.names[1:]


@pytest.mark.parametrize(
    ("labels", "settings", "cause"),
    [
        ([None] * 8, {}, "No article has a label"),
        ("a" * 8, {}, "needs two classes"),
        ("a" * 8 + "bbb", {}, "'b' is too small for 4 folds.*use 3 folds"),
        ("ab" * 8, {"split": "group"}, "Use the kfold split"),
    ],
)
def test_data_that_cannot_be_split_says_why(labels, settings, cause):
    with pytest.raises(UserError, match=cause):
        make_folds(dataset(labels), Settings(**settings))


@pytest.mark.parametrize("fixed", [[0, 1], [0, 0, 2, 2], [0, 1, 1, None], [0, 0, 0, 0]])
def test_unusable_fixed_folds_are_refused(fixed):
    with pytest.raises(UserError, match="folds"):
        make_folds(dataset("abab"), Settings(), fixed)


def test_scores_are_averaged_over_folds_unless_one_lacks_a_class():
    targets, predictions = np.array([0, 1, 0, 0, 0, 1]), np.array([1, 0, 0, 0, 0, 1])
    assert score_folds(targets, predictions, np.array([0, 0, 1, 1, 1, 1])).macro_f1 == 0.5
    assert score_folds(targets, predictions, np.array([0, 0, 1, 1, 1, 0])).macro_f1 == 0.625
