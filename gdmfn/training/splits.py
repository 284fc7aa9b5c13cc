"""Which articles are held out for testing, and which of the rest for validation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import polars as pl

from gdmfn.data.chronology import article_times
from gdmfn.data.dataset import Dataset, codes
from gdmfn.data.dealing import DEFAULT_FOLDS, deal_by_size, deal_groups
from gdmfn.data.joining import with_test_set
from gdmfn.errors import UserError
from gdmfn.settings import Settings, SplitKind

# One group may be nearly everything, or next to nothing. Neither makes a fair part to hold out.
_LEAST_TRAINING_SHARE = 0.2
_LEAST_VALIDATION_SHARE = 0.04

FixedFolds = Mapping[str, int] | Sequence[int | None] | np.ndarray | pl.Series


@dataclass(frozen=True)
class Folds:
    """
    Attributes:
        of_article: the fold that tests each article; negative if none does.
        trained: (folds, articles). A copy of a tested text is not trained on, in any split.
        copies_left_out: how many articles some fold did without for that reason.
        cutoff: under `time`, the moment from which nothing is trained on, in Unix seconds.
        notes: what else a reader of the scores should know.
    """

    kind: SplitKind
    of_article: np.ndarray
    trained: np.ndarray
    names: list[str]
    copies_left_out: int
    cutoff: float | None = None
    notes: tuple[str, ...] = ()

    def training_rows(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.trained[fold])

    def among(self, articles: np.ndarray) -> "Folds":
        """The same folds, for the part of the dataset that a mask keeps."""
        return replace(
            self, of_article=self.of_article[articles], trained=self.trained[:, articles]
        )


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
    if settings.split == "time":
        return _checked(dataset, _time_fold(dataset, settings.folds or DEFAULT_FOLDS))
    if dataset.test_articles and not (settings.split or settings.folds):
        return _checked(dataset, _test_fold(dataset))
    if settings.split == "group":
        return _checked(dataset, _group_folds(dataset, settings.folds, fewest=2))
    if settings.split is None:
        with suppress(UserError):
            folds = _checked(dataset, _group_folds(dataset, settings.folds, fewest=3))
            if folds.trained.sum(1).min() >= _LEAST_TRAINING_SHARE * sum(dataset.labels.values()):
                return folds
    return _checked(dataset, _shuffled_folds(dataset, settings.folds or DEFAULT_FOLDS))


def prepare_test(training: Dataset, test: Dataset, settings: Settings) -> Dataset:
    """The two as one dataset, which is known to be fit for training."""
    if settings.split or settings.folds:
        raise UserError("A test dataset takes the place of a split. Leave out split and folds.")
    both = with_test_set(training, test, settings.same_users)
    make_folds(both, settings)
    return both


def validation_parts(
    dataset: Dataset, folds: Folds, fold: int, wanted: int, share: float = 0.2
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Up to `wanted` cuts of a fold's rows into training and validation, like the test folds.

    The validation rows of different cuts are disjoint, except under `time`: there every cut holds
    out the latest articles of each class.
    """
    rows, count = folds.training_rows(fold), max(wanted, round(1 / share))
    wordings = codes(dataset.wordings)

    def cuts(part: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        # Last first: groups are dealt largest first, and a lone network should keep that one.
        held = [rows[part == k] for k in np.unique(part)[::-1]]
        return [(rows[~np.isin(wordings[rows], wordings[one])], one) for one in held]

    if folds.kind == "time":
        times = pl.DataFrame({"time": article_times(dataset)[rows], "class": dataset.targets[rows]})
        place = (pl.col("time").rank("ordinal") / pl.len()).over("class")
        latest = times.select(place > 1 - share).to_series().to_numpy()
        if len((by_time := cuts(latest)[0])[0]):
            return [by_time] * wanted
    if folds.kind == "group":
        by_group = [
            (training, held)
            for training, held in cuts(deal_by_size(codes(dataset.articles["group"])[rows], count))
            if min(len(held), len(training)) >= _LEAST_VALIDATION_SHARE * len(rows)
            and len(np.unique(dataset.targets[training])) == len(dataset.labels)
        ][:wanted]
        if by_group and np.ptp(dataset.targets[np.concatenate([held for _, held in by_group])]):
            return by_group
    return cuts(_deal_by_class(wordings[rows], dataset.targets[rows], count))[:wanted]


def _deal_by_class(units: np.ndarray, targets: np.ndarray, count: int) -> np.ndarray:
    """Deal each class's units round like cards, so that every hand has its share."""
    _, first, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(first)), targets[first]))
    return (np.argsort(order) % count)[unit_of_row]


def _folds(kind: SplitKind, dataset: Dataset, of_labelled: np.ndarray, names: list[str]) -> Folds:
    of_article = np.full(len(dataset), -1)
    of_article[dataset.targets >= 0] = of_labelled
    wordings = codes(dataset.wordings)
    untested = [~np.isin(wordings, wordings[of_article == fold]) for fold in range(len(names))]
    labelled = dataset.targets >= 0
    trained = np.array(untested) & labelled
    others = labelled & (of_article != np.arange(len(names))[:, None])
    return Folds(kind, of_article, trained, names, int((others & ~trained).any(0).sum()))


def _numbered(count: int) -> list[str]:
    return [f"fold {number}" for number in range(count)]


def _shuffled_folds(dataset: Dataset, count: int) -> Folds:
    labelled = dataset.targets >= 0
    units, targets = codes(dataset.wordings)[labelled], dataset.targets[labelled]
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
    dealt = deal_groups(groups, count)
    count = int(dealt.max()) + 1
    return _folds("group", dataset, dealt, names if count == len(names) else _numbered(count))


def _time_fold(dataset: Dataset, parts: int) -> Folds:
    """One fold, which tests the latest of so many parts."""
    times, labelled = article_times(dataset), dataset.targets >= 0
    dated = np.sort(times[labelled & ~np.isnan(times)])
    if 2 * len(dated) < labelled.sum() or dated[0] == dated[-1]:
        raise UserError(
            f"The time split needs articles from different times, and {len(dated):,} of the "
            f"{labelled.sum():,} labelled ones have a date ({len(np.unique(dated))} distinct). Add "
            "a 'published' column or posts with a 'time', or use another split."
        )
    cutoff = max(dated[len(dated) * (parts - 1) // parts], dated[dated > dated[0]][0])
    folds = _folds("time", dataset, (times[labelled] >= cutoff) - 1, ["the latest articles"])
    moment = datetime.fromtimestamp(cutoff, UTC)
    notes = [f"Trained on what appeared before {moment:%Y-%m-%d %H:%M} UTC."]
    if undated := labelled.sum() - len(dated):
        notes.append(f"Articles neither trained on nor tested, for lack of a date: {undated:,}.")
    return replace(folds, trained=folds.trained & (times < cutoff), cutoff=cutoff, notes=(*notes,))


def _test_fold(dataset: Dataset) -> Folds:
    tested = np.flatnonzero(dataset.targets >= 0) >= len(dataset) - dataset.test_articles
    return replace(_folds("test", dataset, tested - 1, ["the test set"]), notes=dataset.notes)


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
