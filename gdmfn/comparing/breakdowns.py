"""Where compared runs differ: in their settings, and by class, event, degree and article."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from gdmfn.comparing.comparison import Comparison, calls_of
from gdmfn.training.metrics import tallies
from gdmfn.training.run import Run

_MOST_PARTS = 30
_DEGREE_BANDS = 4


def differing_settings(runs: Mapping[str, Run]) -> pl.DataFrame:
    """A row an arm. Views that all of them have are left out."""
    shared = set.intersection(*(set(run.summary.views) for run in runs.values()))
    rows = []
    for name, run in runs.items():
        values = run.summary.settings.model_dump(exclude={"views"}) | {"split": run.summary.split}
        own = ", ".join(view for view in run.summary.views if view not in shared)
        words = {key: "auto" if one is None else str(one) for key, one in values.items()}
        rows.append({"arm": name, "further views" if shared else "views": own or "none"} | words)
    table = pl.DataFrame(rows)
    return table.select("arm", *(one.name for one in table.drop("arm") if one.n_unique() > 1))


def by_layer(comparison: Comparison) -> pl.DataFrame:
    """Like the other breakdowns, it has the columns `arm`, `part`, `articles` and `score`."""
    tested = int(comparison.tested.sum())
    rows = [
        (name, layer, tested, score)
        for name, run in comparison.comparable.items()
        for layer, score in enumerate(run.macro_f1_by_layer)
    ]
    return pl.DataFrame(rows, ["arm", "part", "articles", "score"], orient="row")


def by_class(comparison: Comparison) -> pl.DataFrame:
    """Each class's F1, over all the tested articles."""
    base, rows = comparison.base, []
    one_fold = np.where(comparison.tested, 0, -1)
    for name, run in comparison.comparable.items():
        counts = tallies(base.dataset.targets, calls_of(run), one_fold)[:, 0]
        actual, called, right = counts.swapaxes(0, 1)
        scores = (2 * right / (actual + called).clip(1)).mean(0)
        found = zip(base.summary.classes, actual[0].tolist(), scores.tolist(), strict=False)
        rows += [(name, *one) for one in found if one[1]][:_MOST_PARTS]
    return pl.DataFrame(rows, ["arm", "part", "articles", "score"], orient="row")


def by_event(comparison: Comparison) -> pl.DataFrame:
    """Accuracy in the largest events, since one may lack a class."""
    events = comparison.base.dataset.articles["group"]
    largest = (
        events.drop_nulls().value_counts().sort("count", events.name, descending=[True, False])
    )
    return _accuracy(comparison, events, largest[events.name].head(_MOST_PARTS).to_list())


def by_degree(comparison: Comparison) -> pl.DataFrame:
    """Accuracy by total edge weight in the baseline's graph."""
    degrees = np.ceil(comparison.base.links.degrees - 1e-6).astype(int)
    shares = np.arange(1, _DEGREE_BANDS + 1) / _DEGREE_BANDS
    tops = (
        np.unique([0, *np.quantile(degrees[degrees > 0], shares, method="lower")])
        if degrees.any()
        else [0]
    )
    names = [
        "no links",
        *(f"{low + 1:,} to {high:,}" for low, high in pairwise(tops)),
    ]
    return _accuracy(comparison, pl.Series(names)[np.searchsorted(tops, degrees)], names)


def _accuracy(comparison: Comparison, parts: pl.Series, order: list[str]) -> pl.DataFrame:
    targets, tested = comparison.base.dataset.targets, comparison.tested
    masks = {part: parts.eq_missing(part).to_numpy() & tested for part in order}
    rows = [
        (name, part, int(mask.sum()), float((calls_of(run)[:, mask] == targets[mask]).mean()))
        for name, run in comparison.comparable.items()
        for part, mask in masks.items()
        if mask.any()
    ]
    return pl.DataFrame(rows, ["arm", "part", "articles", "score"], orient="row")


def disagreements(one: Run, other: Run) -> pl.DataFrame:
    """The articles that two runs on the same data call differently, the widest gap first."""
    chances = one.beliefs.probabilities, other.beliefs.probabilities
    first, second = (
        pl.Series(run.summary.classes)[run.beliefs.probabilities.argmax(1)] for run in (one, other)
    )
    table = one.dataset.articles.select(
        "id", "label", text=one.dataset.texts.str.head(300), first=first, second=second
    ).with_columns(gap=np.abs(chances[0] - chances[1]).sum(1) / 2)
    differing = (first != second).to_numpy() & one.subjects & other.subjects
    return table.filter(differing).sort("gap", descending=True, maintain_order=True)
