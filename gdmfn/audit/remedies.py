"""The fix for a clue that predicts the label, offered only where it can work."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import polars as pl

from gdmfn.audit.clues import Clue, range_cells
from gdmfn.audit.finding import Fix
from gdmfn.audit.prediction import proven_skill, skill
from gdmfn.audit.sample import FEWEST_IN_A_CLASS, Holdout, Sample
from gdmfn.data.chronology import article_times
from gdmfn.data.dataset import Dataset
from gdmfn.data.dealing import deal_groups
from gdmfn.graph.links import source_names

_FEWEST_MATCHED = 30
_FEWEST_GROUPS = 3
_SPLIT_ADVICE = {
    "group": "Use the group split: with whole events held out, this no longer predicts the label.",
    "time": "Use the time split: on the latest articles, this no longer predicts the label.",
}


def remedy(sample: Sample, clue: Clue, split_in_use: str | None) -> Fix | None:
    for split, holdout in _splits(sample):
        if (
            split != split_in_use
            and not skill(clue.cells[sample.rows], sample.targets, holdout).matters
        ):
            return Fix(advice=_SPLIT_ADVICE[split], split=split)
    if clue.kind == "source" and _by_group(sample, source_names(sample.dataset)):
        advice = "Make a copy whose groups are the sources, so that whole sources are held out."
        return Fix(advice=advice, cleaning="group_by_source")
    if (kept := matched(sample.dataset, clue)) is not None:
        advice = (
            f"Make a copy with equally many articles of each class from each {range_name(clue)}. "
            f"It keeps {kept.sum():,} of the {len(kept):,}."
        )
        return Fix(advice=advice, cleaning="match")
    return None


def range_name(clue: Clue) -> str:
    return "period" if clue.kind == "time" else "range of ids"


def matched(dataset: Dataset, clue: Clue) -> np.ndarray | None:
    """A mask that evens out the classes in every cell, unless that leaves too little or a leak."""
    if clue.values is None:
        return None
    label, size = pl.col("label"), pl.len().over("cell", "label")
    complete = label.drop_nulls().n_unique().over("cell") == len(dataset.labels)
    fewest = pl.col("size").filter(label.is_not_null()).min().over("cell")
    draw = pl.int_range(pl.len()).shuffle(seed=0).over("cell", "label")
    table = dataset.articles.select(label, cell=clue.cells).with_columns(size=size)
    kept = table.select(label.is_null() | (complete & (draw < fewest))).to_series().to_numpy()
    labelled = kept & (dataset.targets >= 0)
    if labelled.sum() < _FEWEST_MATCHED * len(dataset.labels):
        return None
    # Where one class ends and the next begins, a range holds both and still parts them.
    finer = range_cells(clue.values.filter(labelled))
    return None if proven_skill(finer, dataset.targets[labelled]) else kept


def _splits(sample: Sample) -> Iterator[tuple[Literal["group", "time"], Holdout]]:
    """Likenesses of the splits under which every class would be both trained on and tested."""
    if by_group := _by_group(sample, sample.dataset.articles["group"]):
        yield "group", by_group
    times = article_times(sample.dataset)[sample.rows]
    if np.isnan(times).mean() < 0.5:
        cutoff = np.nanquantile(times, 0.75)
        by_time = Holdout((times >= cutoff) - 1, (times < cutoff)[None])
        if _has_every_class(sample, by_time):
            yield "time", by_time


def _by_group(sample: Sample, groups: pl.Series) -> Holdout | None:
    if groups.gather(sample.rows).drop_nulls().n_unique() < _FEWEST_GROUPS:
        return None
    # All the labelled articles are dealt, as in a run, since the folds depend on the groups' sizes.
    labelled, folds = sample.dataset.targets >= 0, np.full(len(groups), -1)
    folds[labelled] = deal_groups(groups.filter(labelled))
    holdout = Holdout.in_turn(folds[sample.rows])
    return holdout if _has_every_class(sample, holdout) else None


def _has_every_class(sample: Sample, holdout: Holdout) -> bool:
    return all(
        np.bincount(sample.targets[part], minlength=len(sample.classes)).min() >= FEWEST_IN_A_CLASS
        for part in (holdout.tested_fold >= 0, *holdout.trained)
    )
