"""What the lab smooths: a graph, and each fold's beliefs before any layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.settings import Smoothing
from gdmfn.training.run import Run
from gdmfn.training.smoothing import Smoother, known_labels


@dataclass(frozen=True, eq=False)
class Specimen:
    """The folds run side by side. Each scores only articles whose labels it does not know.

    Attributes:
        logits: (articles, folds, classes).
        trained: (folds, articles), whose labels each fold knows and may clamp.
        fold: the fold that scores each article; negative if none does.
        own: the smoothing that each fold of a run chose.
    """

    dataset: Dataset
    smoother: Smoother
    logits: Tensor
    trained: np.ndarray
    fold: np.ndarray
    own: Sequence[Smoothing] = ()

    @classmethod
    def of_run(cls, run: Run) -> Self:
        logits = torch.from_numpy(run.fold_logits).transpose(0, 1).contiguous()
        own = [fold.smoothing for fold in run.summary.folds]
        return cls(run.dataset, run.smoother, logits, run.trained, run.beliefs.fold, own)

    @property
    def classes(self) -> list[str]:
        return list(self.dataset.labels)

    @cached_property
    def scored(self) -> np.ndarray:
        return np.flatnonzero((self.fold >= 0) & (self.dataset.targets >= 0))

    @cached_property
    def known(self) -> Tensor:
        """One-hot where a fold knows the label, in the shape of `logits`."""
        by_fold = [known_labels(self.dataset, rows) for rows in self.trained]
        return torch.from_numpy(np.stack(by_fold, axis=1))

    def states(self, smoothing: Smoothing | None) -> Iterator[Tensor]:
        """`ln Q` at every layer, in the shape of `logits`. `None` is each fold's own smoothing."""
        if smoothing is not None:
            self.check(smoothing)
            yield from self.smoother.steps(self.logits, smoothing, self.known)
            return
        by_fold = [
            self.smoother.states(self.logits[:, fold], own, self.known[:, fold])
            for fold, own in enumerate(self.own)
        ]
        for layer in range(max(map(len, by_fold))):
            yield torch.stack([one[min(layer, len(one) - 1)] for one in by_fold], dim=1)

    def check(self, smoothing: Smoothing) -> None:
        classes = len(self.classes)
        if smoothing.compatibility and len(smoothing.compatibility) != classes:
            raise UserError(
                f"The compatibility matrix has {len(smoothing.compatibility)} rows, and there are "
                f"{classes} classes. Give a row and a column for each."
            )

    def held_out(self, state: Tensor) -> Tensor:
        """Each article's row from the fold that scores it, or else the folds' mean."""
        own = state[torch.arange(len(state)), torch.from_numpy(self.fold.clip(0))]
        if (unscored := torch.from_numpy(self.fold < 0)).any():
            own[unscored] = state[unscored].mean(1)
        return own

    def strength(self, smoothing: Smoothing) -> float:
        """What the coupling is multiplied by in effect; 1 where there are no edges."""
        costs = np.array(smoothing.compatibility or 1 - np.eye(2))
        # What disagreeing costs more than agreeing: 1 for the usual matrix.
        contrast = (costs.sum() - len(costs) * costs.trace()) / max(costs.size - len(costs), 1)
        return float(self.smoother.graph(smoothing).mean_strength * round(abs(contrast), 9)) or 1.0

    def equal_coupling(self, old: Smoothing, new: Smoothing) -> float:
        """The coupling at which `new`'s edges pull as hard, on average, as `old`'s do."""
        return float(f"{old.coupling * self.strength(old) / self.strength(new):.3g}")
