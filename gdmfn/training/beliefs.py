"""What a model believed of each article, layer by layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from gdmfn.calibration import is_unsure
from gdmfn.data.dataset import Dataset


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def labels_among(dataset: Dataset, classes: list[str]) -> pl.Series:
    """The articles' labels as `classes` spells them; null for any other."""
    spelling = {name.lower(): name for name in classes}
    return dataset.articles["label"].str.to_lowercase().replace_strict(spelling, default=None)


@dataclass(frozen=True)
class Beliefs:
    """Held-out beliefs: each article's come from the fold that did not train on it.

    Attributes:
        fold: (articles,); negative for one that no fold tests, which gets the folds' mean.
        layers: (layers + 1, articles, classes), as the layers left them.
        probabilities: (articles, classes), the last layer after its temperature.
        unsure: (layers + 1, articles), too close to call after that layer's temperature.
    """

    fold: np.ndarray
    layers: np.ndarray
    probabilities: np.ndarray
    unsure: np.ndarray

    @classmethod
    def stitch(
        cls, states: list[np.ndarray], temperatures: Sequence[ArrayLike], fold: np.ndarray
    ) -> Self:
        """From each fold's `ln Q`, (layers + 1, articles, classes). A short one holds its last.

        A fold's temperatures are by layer, or by layer and article.
        """
        layers = np.arange(max(map(len, states)))
        shares = [np.where(fold < 0, 1 / len(states), fold == k) for k in range(len(states))]
        logits = np.zeros((len(layers), *states[0].shape[1:]))
        temperature = np.zeros((*logits.shape[:2], 1))
        for state, by_layer, share in zip(states, temperatures, shares, strict=True):
            logits += state.take(layers, axis=0, mode="clip") * share[:, None]
            temperature[..., 0] += (
                np.take(by_layer, layers, 0, mode="clip").reshape(len(layers), -1) * share
            )
        calibrated = softmax(logits / temperature)
        return cls(fold, softmax(logits).astype(np.float32), calibrated[-1], is_unsure(calibrated))

    def last(self, articles: int) -> Self:
        rows = slice(len(self.fold) - articles, None)
        return type(self)(
            self.fold[rows], self.layers[:, rows], self.probabilities[rows], self.unsure[:, rows]
        )

    def table(self, dataset: Dataset, classes: list[str]) -> pl.DataFrame:
        """A row an article. Labels take the run's spelling."""
        names = pl.Series(classes)
        return dataset.articles.select(
            "id",
            label=labels_among(dataset, classes).fill_null(dataset.articles["label"]),
            fold=pl.Series(self.fold).replace(-1, None),
            prediction=names.gather(self.probabilities.argmax(1)),
            prediction_layer0=names.gather(self.layers[0].argmax(1)),
        ).with_columns(
            **{f"p_{name}": self.probabilities[:, place] for place, name in enumerate(classes)},
            unsure=self.unsure[-1],
        )
