"""Which articles are held out for testing, and which of the rest for validation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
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
# One group may be nearly everything, or next to nothing. Neither makes a fair part to hold out.
_LEAST_TRAINING_SHARE = 0.2
_LEAST_VALIDATION_SHARE = 0.04

FixedFolds = Mapping[str, int] | Sequence[int | None] | np.ndarray | pl.Series
SplitKind = Literal["kfold", "group", "fixed"]


@dataclass(frozen=True)
class Folds:
    """
    Attributes:
        of_article: the fold that tests each article; negative if it has no label.
        trained: (folds, articles). A copy of a tested text is not trained on, in any split.
    """

    kind: SplitKind
    of_article: np.ndarray
    trained: np.ndarray
    names: list[str]

    def training_rows(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.trained[fold])

    @property
    def copies_left_out(self) -> int:
        """How many articles some fold did without, for repeating one that it tests."""
        return int((self.trained.sum(0)[self.of_article >= 0] < len(self.names) - 1).sum())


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
        with suppress(UserError):
            folds = _checked(dataset, _group_folds(dataset, settings.folds, fewest=3))
            if folds.trained.sum(1).min() >= _LEAST_TRAINING_SHARE * sum(dataset.labels.values()):
                return folds
    return _checked(dataset, _shuffled_folds(dataset, settings.folds or DEFAULT_FOLDS))


def validation_parts(
    dataset: Dataset, folds: Folds, fold: int, wanted: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Up to `wanted` cuts of a fold's rows into training and validation, like the test folds.

    The validation rows of different cuts are disjoint.
    """
    rows, count = folds.training_rows(fold), max(wanted, _FEWEST_VALIDATION_PARTS)
    wordings = _codes(dataset.wordings)

    def cuts(part: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        # Last first: groups are dealt largest first, and a lone network should keep that one.
        held = [rows[part == k] for k in np.unique(part)[::-1]]
        return [(rows[~np.isin(wordings[rows], wordings[one])], one) for one in held]

    if folds.kind == "group":
        by_group = [
            (training, held)
            for training, held in cuts(
                _deal_by_size(_codes(dataset.articles["group"])[rows], count)
            )
            if min(len(held), len(training)) >= _LEAST_VALIDATION_SHARE * len(rows)
            and len(np.unique(dataset.targets[training])) == len(dataset.labels)
        ][:wanted]
        if by_group and np.ptp(dataset.targets[np.concatenate([held for _, held in by_group])]):
            return by_group
    return cuts(_deal_by_class(wordings[rows], dataset.targets[rows], count))[:wanted]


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
    wordings = _codes(dataset.wordings)
    untested = [~np.isin(wordings, wordings[of_article == fold]) for fold in range(len(names))]
    return Folds(kind, of_article, np.array(untested) & (of_article >= 0), names)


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
                f"Every '{list(dataset.labels)[trained.argmin()]}' text is in {name}, so "
                "holding that out leaves none to learn from. Use another split, or add more."
            )
        if dataset.wordings.gather(rows).n_unique() < 2 or fold not in folds.of_article:
            raise UserError("Too few of the articles have different texts. Add more to train on.")
    return folds
