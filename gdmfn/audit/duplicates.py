"""Copies and near-copies: in a dataset, with conflicting labels, and across a run's folds."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from gdmfn.audit.families import LEAST_OVERLAP, first_copies
from gdmfn.audit.finding import Example, Finding, Fix
from gdmfn.audit.sample import Holdout
from gdmfn.data.dataset import Dataset

# Fewer of the tested articles than this cannot move a score by a point.
_LEAST_SHARE_OF_TESTED = 0.01
_FAMILIES_SHOWN, _MEMBERS_SHOWN, _CHARACTERS_SHOWN = 4, 3, 200
_DROP_COPIES = Fix(
    advice="Make a copy with one article from each set of copies and near-copies.",
    cleaning="drop_copies",
)
_DROP_CONFLICTS = Fix(
    advice="Correct the labels, or make a copy without these articles.", cleaning="drop_conflicts"
)


def conflicting(dataset: Dataset, families: np.ndarray) -> np.ndarray:
    """The labelled articles whose family has more than one label."""
    label = pl.col("label")
    disputed = label.is_not_null() & (label.drop_nulls().n_unique().over("family") > 1)
    return dataset.articles.select(label, family=families).select(disputed).to_series().to_numpy()


def with_label(dataset: Dataset, keys: np.ndarray) -> np.ndarray:
    """Equal where both the key and the label are."""
    return keys.astype(int) * (len(dataset.labels) + 1) + dataset.targets + 1


def duplicates(dataset: Dataset, families: np.ndarray) -> Iterator[Finding]:
    wordings = first_copies(dataset)
    copies = with_label(dataset, wordings)
    if (repeats := ~pl.Series(copies).is_first_distinct().to_numpy()).any():
        message = (
            f"Articles that repeat an earlier one's text: {_share(repeats)}. They do not inflate "
            "scores here, since no split trains on a copy of a tested text, but each counts again "
            "in training and in the score, and a random split in another tool would leak them."
        )
        yield _finding(dataset, "Texts are repeated", message, repeats, copies, _DROP_COPIES)
    alike = with_label(dataset, families)
    if (near := ~pl.Series(alike).is_first_distinct().to_numpy() & ~repeats).any():
        message = (
            f"Articles that nearly repeat an earlier one, with at least {LEAST_OVERLAP:.0%} of "
            f"their wording in common: {_share(near)}. The splits do not keep these together, so "
            "a model can be tested on what it has all but seen."
        )
        keys = np.where(repeats, -1, alike)
        yield _finding(dataset, "Texts are nearly repeated", message, near, keys, _DROP_COPIES)
    if (disputed := conflicting(dataset, families)).any():
        yield _conflicts(dataset, families, disputed, "Articles", _share(disputed))


def duplicates_across(
    dataset: Dataset, families: np.ndarray, holdout: Holdout
) -> Iterator[Finding]:
    tested, alike = holdout.tested_fold >= 0, with_label(dataset, families)
    least = max(_LEAST_SHARE_OF_TESTED * tested.sum(), 1)
    if (seen := holdout.trained_beside(alike)).sum() >= least:
        message = (
            "Tested articles with a near-copy of the same label among those trained on: "
            f"{_share(seen[tested])}. They are easier than new stories, and can lift accuracy by "
            "up to that share."
        )
        yield _finding(dataset, "Near-copies cross the folds", message, seen, alike, _DROP_COPIES)
    if (disputed := conflicting(dataset, families) & tested).sum() >= least:
        yield _conflicts(dataset, families, disputed, "Tested articles", _share(disputed[tested]))


def _conflicts(
    dataset: Dataset, families: np.ndarray, found: np.ndarray, which: str, share: str
) -> Finding:
    message = (
        f"{which} with a copy or near-copy under another label: {share}. Unless the small "
        "difference explains it, one of the labels is wrong. This tends to lower a score."
    )
    keys = np.where(dataset.targets >= 0, families, -1)
    return _finding(dataset, "Copies have different labels", message, found, keys, _DROP_CONFLICTS)


def _share(found: np.ndarray) -> str:
    return f"{found.sum():,} of {len(found):,} ({found.mean():.1%})"


def _finding(
    dataset: Dataset, title: str, message: str, found: np.ndarray, keys: np.ndarray, fix: Fix
) -> Finding:
    """Articles with one key are shown together, those with different labels first."""
    sets, sizes = np.unique(keys[found], return_counts=True)
    examples = []
    for number, key in enumerate(sets[np.argsort(-sizes, kind="stable")[:_FAMILIES_SHOWN]], 1):
        members = dataset.articles.select("id", "label", text=dataset.texts).filter(keys == key)
        turn = pl.int_range(pl.len()).over("label")
        for id_, label, text in members.sort(turn, maintain_order=True).head(_MEMBERS_SHOWN).rows():
            start = " ".join((text or "")[:_CHARACTERS_SHOWN].split())
            examples.append(Example(family=number, id=id_, label=label, text=start))
    return Finding(
        kind="duplicates",
        title=title,
        message=message,
        figures={"articles": int(found.sum()), "families": len(sets)},
        examples=examples,
        fix=fix,
    )
