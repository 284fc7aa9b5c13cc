"""A finished training: what it believed of each article, and the model that believed it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.graph.links import Links
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.summary import RunSummary


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A cross-validated model of one dataset. Its arrays are those of seed 0.

    Attributes:
        links: the graph that its layers run on.
        what_if: what the paper's five layers would have made of the same layer 0.
        fold_logits: (folds, articles, classes), every fold's layer 0 for every article.
        trained: (folds, articles), whose labels each fold learned from.
        load_model: gives the views' states and the networks' weights, which only `predict` needs.
    """

    summary: RunSummary
    dataset: Dataset
    links: Links
    beliefs: Beliefs
    what_if: Beliefs
    fold_logits: np.ndarray
    trained: np.ndarray
    load_model: Callable[[], Arrays]

    def __repr__(self) -> str:
        return f"Run({self.summary.settings.preset}, macro_f1={self.macro_f1:.3f})"

    @property
    def macro_f1(self) -> float:
        return self.summary.macro_f1

    @property
    def accuracy(self) -> float:
        return self.summary.by_layer[-1].accuracy

    @property
    def macro_f1_by_layer(self) -> list[float]:
        return [layer.macro_f1 for layer in self.summary.by_layer]

    @property
    def device(self) -> str:
        return self.summary.device

    @property
    def learned_from(self) -> np.ndarray:
        """Articles that were trained on and never tested, so that their beliefs show nothing."""
        return self.trained.any(0) & (self.beliefs.fold < 0)

    def table(self) -> pl.DataFrame:
        """The held-out predictions, as `gdmfn export` writes them."""
        return self.beliefs.table(self.dataset, self.summary.classes)

    def predict(self, dataset: Dataset, same_users: bool | None = None) -> pl.DataFrame:
        """Score other articles, in the columns of `table`.

        `same_users` says whether a user id means the same account in both datasets. By default
        it does only if both are known to come from one platform.
        """
        from gdmfn.training.prediction import predict

        return predict(self, dataset, same_users).table(dataset, self.summary.classes)
