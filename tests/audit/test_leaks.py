import numpy as np
import polars as pl
import pytest

from gdmfn import Settings
from gdmfn.audit.checks import NOTHING_FOUND, TOO_FEW_LABELS, audit, bearing_on_score
from gdmfn.audit.cleaning import cleaned
from gdmfn.data.assemble import assemble
from gdmfn.training.splits import make_folds
from tests.audit.planted import COUNT, IS_FAKE, LABELS, days, kinds, only_finding, planted, texts
from tests.invented import relabelled

ROWS = np.arange(COUNT)
EARLY_FAKES = days(ROWS + 1000 * (~IS_FAKE & (ROWS % 3 > 0)))
OWN_OUTLETS = [f"{label}{row % 12}.example" for row, label in enumerate(LABELS)]


def on_score(dataset, split):
    folds = make_folds(dataset, Settings(split=split))
    return bearing_on_score(dataset, folds.of_article, folds.trained, folds.kind)


def test_innocent_data_has_no_finding():
    assert audit(planted()) == ([], NOTHING_FOUND)


def test_shuffled_labels_hide_every_leak():
    ids = [f"{label}_{row}" for row, label in enumerate(LABELS)]
    titles = [
        f"{text} [VIDEO]" if fake else text
        for text, fake in zip(texts(length=9), IS_FAKE, strict=True)
    ]
    leaky = planted(id=ids, published=EARLY_FAKES, source=OWN_OUTLETS, title=titles)
    assert kinds(leaky) == ["time", "id", "source", "phrase"]
    rng = np.random.default_rng(0)
    assert [kinds(relabelled(leaky, rng.permutation(LABELS))) for _ in range(8)] == [[]] * 8


def test_a_slight_lean_is_not_worth_a_finding_however_certain():
    count = 6000
    fake = np.random.default_rng(0).random(count) < np.linspace(0.35, 0.65, count)
    table = {"text": texts(count, length=4), "label": np.where(fake, "fake", "real")}
    assert kinds(assemble(pl.DataFrame(table | {"published": days(range(count))}))) == []


def test_dates_are_shown_and_evened_out():
    dataset = planted(published=EARLY_FAKES)
    finding = only_finding(dataset)
    assert (finding.kind, finding.tallies[-1].by_class["fake"]) == ("time", 0)
    assert finding.figures["balanced_accuracy"] == pytest.approx(5 / 6, abs=0.07)
    copy = cleaned(dataset, [finding])
    assert copy.labels["fake"] == copy.labels["real"] >= 30
    assert f"keeps {len(copy)} of" in finding.fix.advice
    assert kinds(copy) == []
    assert "no new text labelled fake" in on_score(dataset, "time")[0].message


def test_classes_that_never_overlap_in_time_have_no_fix():
    count = 4000
    labels = np.where(np.arange(count) < 1950, "fake", "real")
    table = {"text": texts(count, length=4), "label": labels, "published": days(range(count))}
    assert only_finding(assemble(pl.DataFrame(table))).fix is None


def test_a_split_is_offered_and_then_clears_the_run():
    event = np.where((ROWS % 10 < 8) == IS_FAKE, ROWS % 8 // 2, 4 + ROWS % 8 // 2)
    dated = days(ROWS + 1000 * (event * 3 % 8))
    dataset = planted(published=dated, group=[f"event {number}" for number in event])
    assert only_finding(dataset).fix.split == "group"
    assert [finding.kind for finding in on_score(dataset, "kfold")] == ["time"]
    assert on_score(dataset, "group") == []


@pytest.mark.parametrize("apart", [4, 10])
def test_the_group_split_is_offered_only_if_its_own_folds_clear_the_run(apart):
    """Each outlet covers two events, which one way of dealing them may keep in one fold."""
    event = ROWS % 40
    outlet = event % apart + apart * (event // (2 * apart))
    columns = {"group": [f"event {one:02}" for one in event], "published": None}
    dataset = planted(source=[f"outlet{one}.example" for one in outlet], **columns)
    assert (only_finding(dataset).fix.split == "group") == (on_score(dataset, "group") == [])


@pytest.mark.parametrize(
    ("make_id", "bears"),
    [
        (lambda row, label: f"Site_{label.title()}_{row}", False),
        (lambda row, label: f"{row * 7919 % 1009:x}-{label}", False),
        (lambda row, label: str(row // 2 + 120 * (label == "real")), False),
        (lambda row, label: f"{'gossip' if label == 'fake' else 'wire'}{row * 7919}", True),
        (lambda row, label: str(10**17 + row * 10**12 + (label == "real") * 10**16), True),
    ],
    ids=["spelt", "spelt last", "sorted rows", "origin", "serial"],
)
def test_ids_bear_on_a_score_only_if_they_tell_how_articles_were_collected(make_id, bears):
    dataset = planted(id=[make_id(row, label) for row, label in enumerate(LABELS)])
    assert kinds(dataset) == ["id"]
    assert len(on_score(dataset, "kfold")) == bears


def test_a_year_in_the_ids_does_not_spell_out_a_label_that_is_one_of_its_digits():
    ids = [f"{2016 if fake else 2020}-{row * 7919:x}" for row, fake in enumerate(IS_FAKE)]
    dataset = planted(id=ids, label=np.where(IS_FAKE, "1", "0"))
    assert [finding.kind for finding in on_score(dataset, "kfold")] == ["id"]


def test_new_ids_keep_their_posts():
    ids = [f"{label}-{row}" for row, label in enumerate(LABELS)]
    dataset = planted(pl.DataFrame({"article_id": ids[:5:2], "user_id": "owl"}), id=ids)
    copy = cleaned(dataset, [only_finding(dataset)])
    assert (kinds(copy), copy.post_articles.tolist()) == ([], [0, 2, 4])


def test_row_numbers_given_at_import_are_no_leak():
    assert kinds(planted(id=None, label=sorted(LABELS))) == []


def test_sources_become_groups_that_a_run_holds_out():
    dataset = planted(source=None, url=[f"https://www.{site}/a" for site in OWN_OUTLETS])
    assert [finding.kind for finding in on_score(dataset, None)] == ["source"]
    assert on_score(cleaned(dataset, [only_finding(dataset)]), None) == []


def test_one_class_among_many_can_leak():
    labels = [f"class {row % 12}" for row in ROWS]
    sources = np.where(ROWS % 12 == 0, "own.example", "shared.example")
    assert kinds(planted(label=labels, source=sources)) == ["source"]


@pytest.mark.parametrize("labels", [[None] * 5, ["fake"] * 5, LABELS[:5], [*"abcde"]])
def test_without_enough_labels_only_copies_are_looked_for(labels):
    dataset = assemble(pl.DataFrame({"text": ["?", "?", *texts(3)], "label": labels}))
    findings, note = audit(dataset)
    assert ([one.kind for one in findings], note) == (["duplicates"], TOO_FEW_LABELS)


def test_articles_that_have_only_posts():
    ids = [str(number) for number in np.random.default_rng(0).permutation(COUNT)]
    assert kinds(planted(pl.DataFrame({"article_id": ids}), id=ids, text=None)) == []
