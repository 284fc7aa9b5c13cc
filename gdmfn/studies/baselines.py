"""Simpler models to set beside the network: on its features and folds, tuned on its validation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch

from gdmfn.data.dataset import Dataset
from gdmfn.graph.geometric import normalised_adjacency
from gdmfn.graph.links import Links
from gdmfn.progress import Progress
from gdmfn.training.metrics import score
from gdmfn.views.base import Features

Baseline = Literal["logistic", "correct-and-smooth"]
Cuts = list[tuple[np.ndarray, np.ndarray]]

_INVERSE_PENALTIES = (0.1, 1, 10, 100)
# A dense view's mean row length, where a sparse one's is 1.
_DENSE_LENGTHS = (0.1, 0.3, 1)
_CORRECTION_ALPHAS = (0.1, 0.8)
_SMOOTHING_ALPHAS = (0.1, 0.3, 0.5, 0.8, 0.95)
_PROPAGATIONS = 20


@dataclass(frozen=True)
class Fitted:
    """Probabilities of all the articles, after training on each cut and on the whole fold."""

    by_cut: list[np.ndarray]
    whole: np.ndarray


def logistic(
    features: Mapping[str, Features],
    dataset: Dataset,
    rows: np.ndarray,
    cuts: Cuts,
    progress: Progress,
) -> Fitted:
    """Class-balanced logistic regression on the views side by side."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    designs = {length: _side_by_side(features, length) for length in _DENSE_LENGTHS}

    def fit(setting: tuple[float, float], trained: np.ndarray) -> np.ndarray:
        length, inverse_penalty = setting
        # With more features than articles, the dual form is by far the quickest.
        binary = LogisticRegression(
            C=inverse_penalty,
            solver="liblinear",
            dual=True,
            class_weight="balanced",
            max_iter=2000,
            tol=0.01,
            random_state=0,
        )
        model = OneVsRestClassifier(binary).fit(designs[length][trained], dataset.targets[trained])
        probabilities = np.zeros((len(dataset), len(dataset.labels)), np.float32)
        probabilities[:, model.classes_] = model.predict_proba(designs[length])
        return probabilities

    settings, tried = list(product(_DENSE_LENGTHS, _INVERSE_PENALTIES)), {}
    for index, setting in enumerate(settings):
        progress.report("Tuning logistic regression", index / len(settings))
        tried[setting] = [fit(setting, trained) for trained, _ in cuts]
    best = max(tried, key=lambda setting: _validation_score(tried[setting], dataset, cuts))
    return Fitted(tried[best], fit(best, rows))


def correct_and_smooth(
    base: Fitted, links: Links, dataset: Dataset, rows: np.ndarray, cuts: Cuts
) -> np.ndarray:
    """PyG's Correct & Smooth (Huang et al. 2021) after `base`, on the same weighted graph."""
    propagate = _propagation(links, dataset)

    def validated(alphas: tuple[float, float]) -> float:
        pairs = zip(base.by_cut, cuts, strict=True)
        by_cut = [propagate(start, trained, alphas) for start, (trained, _) in pairs]
        return _validation_score(by_cut, dataset, cuts)

    best = max(product(_CORRECTION_ALPHAS, _SMOOTHING_ALPHAS), key=validated)
    return propagate(base.whole, rows, best)


def _propagation(
    links: Links, dataset: Dataset
) -> Callable[[np.ndarray, np.ndarray, tuple[float, float]], np.ndarray]:
    from torch_geometric.nn.models import CorrectAndSmooth

    graph, weights = normalised_adjacency(links)

    def propagate(
        start: np.ndarray, trained: np.ndarray, alphas: tuple[float, float]
    ) -> np.ndarray:
        model = CorrectAndSmooth(_PROPAGATIONS, alphas[0], _PROPAGATIONS, alphas[1])
        labels = torch.from_numpy(dataset.targets[trained]).long()
        return model(
            torch.from_numpy(start), labels, torch.from_numpy(trained), graph, weights
        ).numpy()

    return propagate


def _side_by_side(features: Mapping[str, Features], dense_length: float) -> sp.csr_array:
    blocks = [
        view.values
        if sp.issparse(view.values)
        else sp.csr_array(view.values * (dense_length / view.values.shape[1] ** 0.5))
        for view in features.values()
    ]
    return Features.of_sparse(sp.hstack(blocks)).values.astype(np.float64)


def _validation_score(by_cut: list[np.ndarray], dataset: Dataset, cuts: Cuts) -> float:
    held = [rows for _, rows in cuts]
    predicted = [found[rows].argmax(1) for found, rows in zip(by_cut, held, strict=True)]
    return score(dataset.targets[np.concatenate(held)], np.concatenate(predicted)).macro_f1
