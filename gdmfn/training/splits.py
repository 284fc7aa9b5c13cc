"""Which articles are held out for testing, and which of the rest for validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.settings import Settings

DEFAULT_FOLDS = 4
_MOST_GROUPS_ONE_BY_ONE = 10
_FEWEST_VALIDATION_PARTS = 5

FixedFolds = Mapping[str, int] | Sequence[int | None] | np.ndarray | pl.Series
SplitKind = Literal["kfold", "group", "fixed"]


@dataclass(frozen=True)
class Folds:
    """`of_article` is the fold that tests each article, and negative if it has no label."""

    kind: SplitKind
    of_article: np.ndarray
    names: list[str]

    def training_rows(self, fold: int) -> np.ndarray:
        return np.flatnonzero((self.of_article >= 0) & (self.of_article != fold))


def make_folds(dataset: Dataset, settings: Settings, fixed: FixedFolds | None = None) -> Folds:
    """The test folds, or an error that says why this dataset cannot be cross-validated."""
    if not dataset.labels:
        raise UserError(
            "No article has a label, so there is nothing to learn. "
            "Add a 'label' column with at least two classes and import the data again."
        )
    if len(dataset.labels) == 1:
        raise UserError(
            f"Every labelled article is '{next(iter(dataset.labels))}', and training needs two "
            "classes. Add articles of another class and import the data again."
        )
    if fixed is not None:
        return _checked(dataset, _fixed_folds(dataset, fixed))
    if settings.split == "group":
        return _checked(dataset, _group_folds(dataset, settings.folds, fewest=2))
    if settings.split is None:
        try:
            return _checked(dataset, _group_folds(dataset, settings.folds, fewest=3))
        except UserError:
            pass
    return _checked(dataset, _shuffled_folds(dataset, settings.folds or DEFAULT_FOLDS))


def validation_parts(dataset: Dataset, folds: Folds, fold: int, wanted: int) -> list[np.ndarray]:
    """Up to `wanted` disjoint parts of a fold's training rows, cut as the test folds were."""
    rows = folds.training_rows(fold)
    targets, count = dataset.targets[rows], max(wanted, _FEWEST_VALIDATION_PARTS)
    part = _deal_by_class(_codes(dataset.wordings)[rows], targets, count)
    if folds.kind == "group":
        by_group = _deal_by_size(_codes(dataset.articles["group"])[rows], count)
        classes = len(dataset.labels)
        if all(len(np.unique(targets[by_group != k])) == classes for k in np.unique(by_group)):
            part = by_group
    # Last first: groups are dealt largest first, and a lone network should keep that one.
    return [rows[part == k] for k in np.unique(part)[::-1][:wanted]]


def _codes(values: pl.Series) -> np.ndarray:
    return values.fill_null("").rank("dense").to_numpy()


def _deal_by_class(units: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
    """Deal each class's units round like cards, so that every hand has its share."""
    _, first, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(first)), targets[first]))
    return (np.argsort(order) % count)[unit_of_row]


def _deal_by_size(units: np.ndarray, count: int) -> np.ndarray:
    """Give each unit, largest first, to the hand that holds least."""
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    hands, held = np.empty(len(sizes), int), np.zeros(count, int)
    for unit in np.argsort(-sizes, kind="stable"):
        hands[unit] = held.argmin()
        held[hands[unit]] += sizes[unit]
    return hands[unit_of_row]


def _folds(kind: SplitKind, dataset: Dataset, of_labelled: np.ndarray, names: list[str]) -> Folds:
    of_article = np.full(len(dataset), -1)
    of_article[dataset.targets >= 0] = of_labelled
    return Folds(kind, of_article, names)


def _numbered(count: int) -> list[str]:
    return [f"fold {number}" for number in range(count)]


def _shuffled_folds(dataset: Dataset, count: int) -> Folds:
    labelled = dataset.targets >= 0
    units, targets = _codes(dataset.wordings)[labelled], dataset.targets[labelled]
    for index, label in enumerate(dataset.labels):
        if (texts := len(np.unique(units[targets == index]))) < count:
            fewer = f"use {texts} folds, " if texts > 1 else ""
            raise UserError(
                f"The class '{label}' is too small for {count} folds, which each need one of its "
                f"articles: it has {texts} with different texts. Add more, {fewer}or merge it "
                "with another class."
            )
    return _folds("kfold", dataset, _deal_by_class(units, targets, count), _numbered(count))


def _group_folds(dataset: Dataset, count: int | None, fewest: int) -> Folds:
    groups = dataset.articles["group"].filter(dataset.targets >= 0)
    named, needed = groups.drop_nulls().n_unique(), max(fewest, count or 0)
    if named < needed:
        raise UserError(
            f"Holding out groups needs {needed} of them, and the labelled articles have {named}. "
            "Use the kfold split, or name more events in a 'group' column."
        )
    names = groups.fill_null("").unique().sort().replace("", "no group").to_list()
    count = count or (len(names) if len(names) <= _MOST_GROUPS_ONE_BY_ONE else DEFAULT_FOLDS)
    if count == len(names):
        return _folds("group", dataset, _codes(groups) - 1, names)
    return _folds("group", dataset, _deal_by_size(_codes(groups), count), _numbered(count))


def _fixed_folds(dataset: Dataset, fixed: FixedFolds) -> Folds:
    given = list(map(fixed.get, dataset.articles["id"]) if isinstance(fixed, Mapping) else fixed)
    if len(given) != len(dataset):
        raise UserError(f"There are {len(given)} folds for {len(dataset)} articles. Give one each.")
    numbers = np.array(given, float)[dataset.targets >= 0]
    distinct = np.unique(numbers)
    if len(distinct) < 2 or not np.array_equal(distinct, np.arange(len(distinct))):
        raise UserError(
            "Fixed folds must be numbered 0, 1, 2 and so on without gaps, and every labelled "
            "article needs one."
        )
    return _folds("fixed", dataset, numbers, _numbered(len(distinct)))


def _checked(dataset: Dataset, folds: Folds) -> Folds:
    for fold, name in enumerate(folds.names):
        rows = folds.training_rows(fold)
        trained = np.bincount(dataset.targets[rows], minlength=len(dataset.labels))
        if not trained.all():
            raise UserError(
                f"Every '{list(dataset.labels)[trained.argmin()]}' article is in {name}, so "
                "holding that out leaves none to learn from. Use another split, or add more."
            )
        if dataset.wordings.gather(rows).n_unique() < 2 or fold not in folds.of_article:
            raise UserError("Too few of the articles have different texts. Add more to train on.")
    return folds
