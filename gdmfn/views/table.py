"""A researcher's own vectors, from a table by article id."""

from pathlib import Path

import numpy as np

from gdmfn.arrays import Arrays
from gdmfn.data.by_article import ByArticle, content_hash
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.progress import Progress
from gdmfn.views.base import Features, Unsupported, View, learn_scaling, standardised


class Table(View):
    name = "table"
    summary = "Your own vectors, from the file that the table setting names"
    plainly = "the vectors that were brought for it"
    needs = "text"

    def cache_key(self, dataset: Dataset) -> str:
        return content_hash(self._path)

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        vectors, by_fold = self._read(dataset)
        state = {"scaling": np.stack([learn_scaling(one) for one in vectors])}
        return state, _features(state, vectors, by_fold)

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        return _features(state, *self._read(dataset))

    @property
    def _path(self) -> Path:
        if not self.settings.table:
            raise Unsupported("the table setting names no file of vectors")
        return Path(self.settings.table)

    def _read(self, dataset: Dataset) -> tuple[np.ndarray, bool]:
        source = ByArticle.read(self._path)
        if not source.columns:
            raise UserError(f"{source.name} has ids but no columns of numbers. Add the vectors.")
        by_fold = source.rows(dataset.articles["id"])
        return np.stack([source.numbers(rows, source.columns) for rows in by_fold]), source.by_fold


def _features(state: Arrays, vectors: np.ndarray, by_fold: bool) -> Features:
    scaled = np.stack([*map(standardised, state["scaling"], vectors)])
    return Features(scaled[0], np.ones(scaled.shape[1], bool), by_fold=scaled if by_fold else None)
