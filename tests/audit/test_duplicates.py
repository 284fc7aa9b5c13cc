from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from gdmfn import Settings
from gdmfn.audit.checks import audit, bearing_on_score
from gdmfn.audit.cleaning import cleaned
from gdmfn.audit.families import families
from gdmfn.data.assemble import assemble
from gdmfn.training.splits import make_folds
from tests.audit.planted import CHINESE, COUNT, kinds, only_finding, planted, texts


def repeating(change, start=200, plain=None):
    """Twenty texts, from `start` on, are changed copies of the first twenty."""
    plain = plain or texts()
    plain[start : start + 20] = map(change, plain[:20])
    return planted(text=plain)


def test_exact_copies_are_reported_but_do_not_bear_on_a_score():
    dataset = repeating(str.upper)
    finding = only_finding(dataset)
    assert (finding.title, finding.figures["articles"]) == ("Texts are repeated", 20)
    assert [one.id for one in finding.examples[:2]] == dataset.articles["id"][[0, 200]].to_list()
    folds = make_folds(dataset, Settings())
    assert bearing_on_score(dataset, folds.of_article, folds.trained, folds.kind) == []


@pytest.mark.parametrize("plain", [texts(), texts(words=CHINESE, space="")], ids=["en", "zh"])
def test_near_copies_are_joined_and_texts_half_alike_are_not(plain):
    near = families(repeating(lambda text: f"RT {text[:-4]}", plain=[*plain]))
    assert (near[:20] == near[200:220]).all()
    assert len(set(near)) == COUNT - 20
    halves = repeating(lambda text: text[: len(text) // 2], plain=[*plain])
    assert len(set(families(halves))) == COUNT


def test_near_copies_bear_on_a_score_only_across_folds():
    dataset, rows = repeating("RT {}".format), np.arange(COUNT)

    def counts(tested):
        findings = bearing_on_score(dataset, tested - 1, ~tested[None], "test")
        return [finding.figures["articles"] for finding in findings]

    assert counts(rows >= 205) == [15]
    assert counts(rows % 200 < 40) == []


def test_cleaning_keeps_the_test_sets_copy_and_accounts_for_the_rest():
    dataset = replace(repeating("RT {}".format), test_articles=40)
    copy = cleaned(dataset, audit(dataset)[0])
    assert (len(copy), copy.test_articles, kinds(copy)) == (COUNT - 20, 40, [])
    assert [row["count"] for row in copy.row_counts] == [COUNT - 20, 20]


def test_copies_with_other_labels_are_shown_together_and_all_dropped():
    dataset = repeating(str, start=201)
    finding = only_finding(dataset)
    assert (finding.title, finding.figures["articles"]) == ("Copies have different labels", 40)
    assert {one.label for one in finding.examples if one.family == 1} == {"fake", "real"}
    assert len(cleaned(dataset, [finding])) == COUNT - 40


@pytest.mark.parametrize("footer", ["", texts(1, CHINESE, length=80)[0]], ids=["bare", "footer"])
@pytest.mark.parametrize("count", [20, 21, 22, 25, 60, 3000])
def test_a_hoax_is_one_family_however_often_it_is_reworded(count, footer):
    hoax, places = (
        [f"hoax{n}" for n in range(40)],
        np.random.default_rng(0).integers(40, size=count),
    )
    copies = [" ".join([*hoax[:at], f"own{n}", *hoax[at + 1 :]]) for n, at in enumerate(places)]
    distinct = texts(length=10)
    table = pl.DataFrame({"text": [f"{text} {footer}" for text in (*distinct, *copies)]})
    found = families(assemble(table))
    assert len(set(found[-count:])) == 1
    assert len(set(found[:COUNT]) - {found[-1]}) == COUNT


def test_texts_made_from_the_same_stock_sentences_are_no_copies(demo):
    assert len(set(families(demo))) == len(demo)


@pytest.mark.parametrize(
    ("start", "headlines", "kept"),
    [("We use cookies", 8, 8), ("We use cookies", 3, 3), ("Leider", 11, 11), ("Otters", 8, 0)],
)
def test_articles_that_share_only_a_placeholder_are_no_copies(start, headlines, kept):
    body, titles = f"{start} {texts(1, CHINESE, length=80)[0]}", texts(length=6)
    bodies = [body] * headlines + texts()[headlines:]
    titles[-1], bodies[-1] = titles[-3], bodies[-3]
    dataset = planted(title=titles, text=bodies)
    assert dataset.wordings[:headlines].n_unique() == max(kept, 1)
    assert (cleaned(dataset, audit(dataset)[0]).articles["text"] == body).sum() == kept
