"""A finished training: what it believed of each article, and the model that believed it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.graph.links import Links
from gdmfn.language.familiarity import Familiarity
from gdmfn.progress import SILENT
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.summary import RunSummary

# These bring torch, which looking at a run does not need.
if TYPE_CHECKING:
    from gdmfn.training.smoothing import Smoother
    from gdmfn.training.stored_model import StoredModel


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A cross-validated model of one dataset. Its arrays are those of seed 0.

    Attributes:
        links: the graph that its layers run on.
        what_if: what the paper's five layers would have made of the same layer 0.
        fold_logits: (folds, articles, classes), every fold's layer 0 for every article.
        trained: (folds, articles), whose labels each fold learned from.
        stages: (articles,), how much of each one's thread was known when it was scored.
        open_model: None for a baseline, and for a run on outside vectors or probabilities.
        calls_by_seed: (seeds, articles), every seed's predictions, where they were kept.
    """

    summary: RunSummary
    dataset: Dataset
    links: Links
    beliefs: Beliefs
    what_if: Beliefs
    fold_logits: np.ndarray
    trained: np.ndarray
    stages: np.ndarray
    open_model: Callable[[], "StoredModel"] | None
    calls_by_seed: np.ndarray | None = None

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

    @property
    def subjects(self) -> np.ndarray:
        """The articles that the run is about: the new ones if it scored some, else those unseen."""
        if scoring := self.summary.scoring:
            return np.arange(len(self.dataset)) >= len(self.dataset) - scoring.articles
        return ~self.learned_from

    @property
    def model(self) -> "StoredModel":
        if not self.open_model:
            raise UserError(
                "This run holds predictions but no model, so it cannot read a text again or score "
                "new ones. Train a preset for that."
            )
        return self.open_model()

    @cached_property
    def smoother(self) -> "Smoother":
        from gdmfn.training.smoothing import Smoother

        return Smoother(self.links)

    @cached_property
    def familiarity(self) -> Familiarity:
        return Familiarity(self.dataset.texts.filter(np.asarray(self.trained.any(0))))

    def table(self) -> pl.DataFrame:
        """The held-out predictions, as `gdmfn export` writes them."""
        table = self.beliefs.table(self.dataset, self.summary.classes)
        return table.filter(self.subjects) if self.summary.scoring else table

    def predict(self, dataset: Dataset, same_users: bool | None = None) -> pl.DataFrame:
        """Score other articles, in the columns of `table`.

        `same_users` says whether a user id means the same account in both datasets. By default
        it does only if both are known to come from one platform.
        """
        from gdmfn.training.prediction import score_articles

        scored = score_articles(self, dataset, same_users)
        for note in scored.summary.scoring_notes:
            SILENT.announce(note)
        return scored.beliefs.last(len(dataset)).table(dataset, self.summary.classes)
