"""What every view is: label-free features, which the network gives a branch of its own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.progress import Progress
from gdmfn.settings import Settings


class Unsupported(UserError):
    """The data cannot give this view. The message is the reason, to follow a colon."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason[:1].lower() + reason[1:].removesuffix("."))


@dataclass(frozen=True)
class Features:
    """`values` is (articles, width), dense or sparse. `present` is which articles have it.

    Where an article has any number of parts, such as sentences or users, `items` has a row for
    each part, and `owners` is articles × items. Vectors from outside may come `by_fold`.
    """

    values: np.ndarray | sp.csr_array
    present: np.ndarray
    items: np.ndarray | None = None
    owners: sp.csr_array | None = None
    by_fold: np.ndarray | None = None

    def arrays(self) -> Arrays:
        return {name: part for name, part in vars(self).items() if part is not None}

    def in_fold(self, fold: int) -> "Features":
        return self if self.by_fold is None else Features(self.by_fold[fold], self.present)

    def absent(self, articles: int) -> "Features":
        """Of the same width, for so many articles that lack the view."""
        rows = np.zeros(articles, int)
        owners = None if self.owners is None else sp.csr_array((articles, self.owners.shape[1]))
        return Features(self.values[rows], rows > 0, self.items, owners)

    @classmethod
    def of_sparse(cls, values: sp.sparray) -> "Features":
        """Features that are absent wherever the row is empty."""
        values = sp.csr_array(values, dtype=np.float32).sorted_indices()
        values.indices, values.indptr = sp.safely_cast_index_arrays(values, np.int32)
        return cls(values, np.diff(values.indptr) > 0)


@dataclass(frozen=True)
class View(ABC):
    """A way of looking at articles. It is only ever shown datasets without their labels.

    Raise `version` when the features change, so that cached ones are not used. `depends_on` names
    the settings that change them. `cost` is roughly its seconds on PHEME, for the progress bar.
    `plainly` names what it sees of an article, to a reader who knows nothing of the model.
    `needs` is how much of an article it reads; one that needs the `thread` waits for all of it.
    `items` says what its features' items are, if they have any. A view on `one_core` is fitted
    beside others. `files` are those that a plug-in reads. `cache` is the dataset's folder for
    anything slow that the view saves as it goes.
    """

    name: ClassVar[str]
    summary: ClassVar[str] = "A view of your own"
    plainly: ClassVar[str] = "a view of your own"
    one_core: ClassVar[bool] = False
    files: ClassVar[tuple[str | Path, ...]] = ()
    version: ClassVar[int] = 1
    depends_on: ClassVar[tuple[str, ...]] = ()
    cost: ClassVar[float] = 0.4
    needs: ClassVar[Literal["text", "posts", "thread"]] = "posts"
    items: ClassVar[Literal["users", "sentences"]]

    settings: Settings
    cache: Path | None = None

    def cache_key(self, dataset: Dataset) -> str:
        return self.settings.model_dump_json(include=set(self.depends_on))

    @abstractmethod
    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        """What `apply` will need, and this dataset's features. May raise `Unsupported`."""

    @abstractmethod
    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        """The features of any articles, seen or new."""


class DenseView(View):
    """A view of measurements, each standardised as in the dataset that it was fitted on."""

    lacking: ClassVar[str] = "it has no value for any article"

    def learn(self, dataset: Dataset, progress: Progress) -> Arrays:
        return {}

    @abstractmethod
    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        """(articles, width), NaN where unknown. An article with only NaN lacks the view."""

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        state = self.learn(dataset, progress)
        measured = np.asarray(self.measure(state, dataset, progress))
        if measured.ndim != 2 or len(measured) != len(dataset):
            raise Unsupported(f"it gave {measured.shape} values for {len(dataset)} articles")
        if np.isnan(measured).all():
            raise Unsupported(self.lacking)
        state["scaling"] = learn_scaling(measured)
        return state, _features(state, measured)

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        return _features(state, self.measure(state, dataset, progress))


def _features(state: Arrays, measured: np.ndarray) -> Features:
    return Features(standardised(state["scaling"], measured), ~np.isnan(measured).all(axis=1))


def learn_scaling(measured: np.ndarray) -> np.ndarray:
    """Two rows: each column's mean, and one over its deviation. NaN is left out of both."""
    known = np.ma.masked_invalid(measured)
    deviation = known.std(axis=0).filled(0)
    scale = np.where(deviation > 1e-6, 1 / deviation.clip(1e-6), 0)
    return np.stack([known.mean(axis=0).filled(0), scale]).astype(np.float32)


def standardised(scaling: np.ndarray, measured: np.ndarray) -> np.ndarray:
    # Clipped, so that one outlier in a nearly constant column cannot decide a prediction.
    return np.nan_to_num((measured - scaling[0]) * scaling[1]).clip(-5, 5).astype(np.float32)


def row_means(weights: sp.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Each row's weighted mean of `vectors`; NaN for an empty row."""
    totals = weights.sum(axis=1)[:, None]
    return weights @ vectors / np.where(totals > 0, totals, np.nan)
