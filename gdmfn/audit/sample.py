"""The articles on which the label is tested, and the ways of holding some of them out."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.audit.finding import Tally
from gdmfn.data.dataset import Dataset, positions

FEWEST_IN_A_CLASS = 5
_MOST_CLASSES = 50
_MOST_ARTICLES = 20_000


@dataclass(frozen=True)
class Holdout:
    """The fold that tests each article (negative if none), and (folds, articles) trained on."""

    tested_fold: np.ndarray
    trained: np.ndarray

    @classmethod
    def in_turn(cls, fold: np.ndarray) -> "Holdout":
        return cls(fold, fold != np.arange(fold.max() + 1)[:, None])

    def among(self, rows: np.ndarray) -> "Holdout":
        return Holdout(self.tested_fold[rows], self.trained[:, rows])

    def trained_beside(self, keys: np.ndarray) -> np.ndarray:
        """Which tested articles have a key that their fold also trains on."""
        found = np.zeros(len(keys), bool)
        for fold, trained in enumerate(self.trained):
            tested = self.tested_fold == fold
            found[tested] = np.isin(keys[tested], keys[trained])
        return found


@dataclass(frozen=True)
class Sample:
    """`targets` holds the class of each of the dataset's `rows`, as an index into `classes`."""

    dataset: Dataset
    rows: np.ndarray
    targets: np.ndarray
    classes: list[str]

    @classmethod
    def of(cls, dataset: Dataset, families: np.ndarray) -> "Sample":
        """One article of each family, since copies of a story are not separate evidence."""
        table = (
            dataset.articles.select("label", row=pl.int_range(pl.len()), family=families)
            .drop_nulls("label")
            .unique("family", keep="first", maintain_order=True)
        )
        sizes = table["label"].value_counts().filter(pl.col("count") >= FEWEST_IN_A_CLASS)
        largest = set(sizes.top_k(_MOST_CLASSES, by=["count", "label"])["label"])
        classes = [label for label in dataset.labels if label in largest]
        table = table.filter(pl.col("label").is_in(classes))
        if table.height > _MOST_ARTICLES:
            draw = pl.int_range(pl.len()).shuffle(seed=0).over("label")
            table = table.filter(draw < _MOST_ARTICLES // len(classes))
        targets = positions(table["label"], pl.Series(classes, dtype=pl.String))
        return cls(dataset, table["row"].to_numpy(), targets, classes)

    def tally(self, name: str, members: np.ndarray) -> Tally:
        counts = np.bincount(self.targets[members], minlength=len(self.classes))
        return Tally(name=name, by_class=dict(zip(self.classes, counts.tolist(), strict=True)))
