"""A run's views and networks, ready to read other articles."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np
import torch

from gdmfn.arrays import Arrays, under
from gdmfn.data.dataset import Dataset
from gdmfn.data.joining import subset
from gdmfn.devices import choose_device
from gdmfn.errors import UserError
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import SILENT, Progress
from gdmfn.training.early import as_available
from gdmfn.training.summary import RunSummary
from gdmfn.views.base import Features
from gdmfn.views.extraction import apply_views

_DAMAGED = (
    "This run's model is damaged: its weights do not fit its settings. Train the run again, or "
    "ask for another copy of it."
)


class StoredModel:
    """`arrays` is the views' states and the networks' weights."""

    def __init__(self, summary: RunSummary, arrays: Arrays) -> None:
        self._summary, self.arrays = summary, arrays
        self._device = choose_device("auto")
        self._settings = summary.settings.model_copy(update={"device": self._device})
        self._networks: dict[int, list[MultiViewNetwork]] = {}

    def features(
        self,
        dataset: Dataset,
        stages: np.ndarray,
        skipped: Collection[str] = (),
        cache: Path | None = None,
        progress: Progress = SILENT,
    ) -> dict[str, Features]:
        """`skipped` views are absent. They read just one article, to learn their own shape."""

        def applied(names: Iterable[str], articles: Dataset) -> dict[str, Features]:
            states = {name: under(f"views/{name}", self.arrays) for name in names}
            try:
                return apply_views(states, articles, self._settings, cache, progress)
            except KeyError as error:
                raise UserError(_DAMAGED) from error

        names = self._summary.views
        found = applied((name for name in names if name not in skipped), dataset)
        if skipped:
            first = applied(skipped, subset(dataset, np.arange(len(dataset)) == 0))
            found |= {name: view.absent(len(dataset)) for name, view in first.items()}
        return as_available({name: found[name] for name in names}, stages)

    def logits(
        self, features: Mapping[str, Features], stages: np.ndarray, folds: Iterable[int]
    ) -> np.ndarray:
        """Layer 0, (folds, articles, classes): the mean of each fold's networks."""
        inputs, by_fold = Inputs.of(features, self._device), []
        for fold in folds:
            scores = [network.score(inputs) for network in self._members(fold, features)]
            logits = torch.stack(scores).mean(0).cpu().numpy()
            for stage, correction in self._summary.folds[fold].early.items():
                logits[stages == stage] += correction.offsets
            by_fold.append(logits)
        return np.stack(by_fold)

    def _members(self, fold: int, features: Mapping[str, Features]) -> list[MultiViewNetwork]:
        """Built at their first use, since the features say how wide they are."""

        def built(weights: Arrays) -> MultiViewNetwork:
            network = MultiViewNetwork.seeded(features, len(self._summary.classes), self._settings)
            try:
                network.load_state_dict(
                    {key: torch.from_numpy(one) for key, one in weights.items()}
                )
            except (RuntimeError, TypeError) as error:
                raise UserError(_DAMAGED) from error
            return network.to(self._device)

        if fold not in self._networks:
            members = range(self._settings.members)
            stored = (under(f"networks/{fold}/{member}", self.arrays) for member in members)
            self._networks[fold] = [built(weights) for weights in stored if weights]
        if not self._networks[fold]:
            raise UserError(_DAMAGED)
        return self._networks[fold]
