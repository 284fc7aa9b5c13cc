"""A finished training: what it believed of each article, and the model that believed it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.graph.links import Links
from gdmfn.training.summary import RunSummary


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@dataclass(frozen=True)
class Beliefs:
    """Held-out beliefs: each article's come from the fold that did not train on it.

    Attributes:
        fold: (articles,); negative for one that no fold tests, which gets the folds' mean.
        layers: (layers + 1, articles, classes), as the layers left them.
        probabilities: (articles, classes), the last layer after its temperature.
    """

    fold: np.ndarray
    layers: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def stitch(cls, states: list[np.ndarray], temperatures: list[float], fold: np.ndarray) -> Self:
        """From each fold's `ln Q`, (layers + 1, articles, classes). A short one holds its last."""
        layers = np.arange(max(map(len, states)))
        shares = [np.where(fold < 0, 1 / len(states), fold == k) for k in range(len(states))]
        logits = np.zeros((len(layers), *states[0].shape[1:]))
        for state, share in zip(states, shares, strict=True):
            logits += state[layers.clip(max=len(state) - 1)] * share[:, None]
        temperature = np.dot(temperatures, shares)[:, None]
        return cls(fold, softmax(logits).astype(np.float32), softmax(logits[-1] / temperature))

    def table(self, dataset: Dataset, classes: list[str]) -> pl.DataFrame:
        """A row an article. Labels take the run's spelling."""
        names = pl.Series(classes)
        spelling = {name.lower(): name for name in classes}
        label = pl.col("label")
        return dataset.articles.select(
            "id",
            label=label.str.to_lowercase().replace_strict(spelling, default=label),
            fold=pl.Series(self.fold).replace(-1, None),
            prediction=names.gather(self.probabilities.argmax(1)),
            prediction_layer0=names.gather(self.layers[0].argmax(1)),
        ).with_columns(
            pl.Series(f"p_{name}", column)
            for name, column in zip(classes, self.probabilities.T, strict=True)
        )


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A cross-validated model of one dataset. Its arrays are those of seed 0.

    Attributes:
        links: the graph that its layers run on.
        paper_layers: what the paper's five layers would have made of the same layer 0.
        fold_logits: (folds, articles, classes), every fold's layer 0 for every article.
        trained: (folds, articles), whose labels each fold learned from.
        load_model: gives the views' states and the networks' weights, which only `predict` needs.
    """

    summary: RunSummary
    dataset: Dataset
    links: Links
    beliefs: Beliefs
    paper_layers: np.ndarray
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
