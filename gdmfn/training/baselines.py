"""Simpler models to set beside the network: on its features and folds, tuned on its validation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from scipy.special import softmax

from gdmfn.errors import UserError
from gdmfn.graph.geometric import normalised_adjacency
from gdmfn.graph.links import Links
from gdmfn.progress import Progress
from gdmfn.settings import Baseline
from gdmfn.training.material import FoldLabels, Learned, Material
from gdmfn.training.metrics import LEAST_PROBABILITY, score
from gdmfn.views.base import Features

SEEDED: tuple[Baseline, ...] = ("decision-tree", "random-forest")
_INVERSE_PENALTIES = (0.1, 1, 10, 100)
# A dense view's mean row length, where a sparse one's is 1.
_DENSE_LENGTHS = (0.1, 0.3, 1)
_CORRECTION_ALPHAS = (0.1, 0.8)
_SMOOTHING_ALPHAS = (0.1, 0.3, 0.5, 0.8, 0.95)
_PROPAGATIONS = 20


@dataclass(frozen=True)
class _Fitted:
    """Probabilities of the learning articles after each cut, and of all after the whole fold."""

    by_cut: list[np.ndarray]
    whole: np.ndarray


def fit_baseline(material: Material, fold: int, seed: int, progress: Progress) -> Learned:
    known, kind = material.labels[fold], material.settings.baseline
    sizes = np.bincount(known.targets[known.rows])
    if kind == "majority":
        shares = np.tile(
            sizes / sizes.sum(), (len(material.testing.smoothers[0].links.connected), 1)
        )
        fitted = _Fitted([shares[material.places]] * len(known.cuts), shares)
    else:
        fitted = _tuned(material, fold, *_candidates(kind, seed), progress)
    if kind == "correct-and-smooth":
        fitted = _correct_and_smooth(fitted, material, known)

    def logits(probabilities: np.ndarray) -> np.ndarray:
        return np.log(probabilities.clip(LEAST_PROBABILITY)).astype(np.float32)

    by_member = torch.from_numpy(logits(np.stack(fitted.by_cut, axis=1)))
    return Learned(by_member, logits(fitted.whole), sizes if kind == "majority" else sizes**0)


def _candidates(kind: Baseline | None, seed: int) -> tuple[list[Any], tuple[float, ...]]:
    """Class-balanced estimators to choose among, and the lengths to try for the dense views."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.svm import LinearSVC
    from sklearn.tree import DecisionTreeClassifier

    trees = {"class_weight": "balanced", "random_state": seed}
    # With more features than articles, the dual form is by far the quickest.
    linear = {"dual": True, "class_weight": "balanced", "max_iter": 2000, "tol": 0.01}
    if kind == "decision-tree":
        return [DecisionTreeClassifier(min_samples_leaf=n, **trees) for n in (1, 5, 20)], (1,)
    if kind == "random-forest":
        return [RandomForestClassifier(**trees)], (1,)
    if kind == "naive-bayes":
        # It needs counts, so a dense column becomes one above its mean and one below.
        counts = FunctionTransformer(lambda x: sp.hstack([x.maximum(0), (-x).maximum(0)], "csr"))
        models = (MultinomialNB(alpha=alpha, fit_prior=False) for alpha in (0.01, 0.1, 1))
        return [make_pipeline(counts, model) for model in models], _DENSE_LENGTHS
    if kind == "svm":
        return [
            LinearSVC(C=c / 10, random_state=0, **linear) for c in _INVERSE_PENALTIES
        ], _DENSE_LENGTHS
    binary = (
        LogisticRegression(C=c, solver="liblinear", random_state=0, **linear)
        for c in _INVERSE_PENALTIES
    )
    return [*map(OneVsRestClassifier, binary)], _DENSE_LENGTHS


def _tuned(
    material: Material,
    fold: int,
    estimators: list[Any],
    lengths: tuple[float, ...],
    progress: Progress,
) -> _Fitted:
    known, features = material.labels[fold], material.learning.in_fold(fold)
    if all(sp.issparse(view.values) for view in features.values()):
        lengths = lengths[:1]
    design = cache(lambda length: _side_by_side(features, length))

    def fit(length: float, estimator: Any, trained: np.ndarray, asked: sp.csr_array) -> np.ndarray:
        probabilities, present = (
            np.zeros((asked.shape[0], material.classes)),
            known.targets[trained],
        )
        if not np.ptp(present):
            probabilities[:, present[0]] = 1
            return probabilities
        model = estimator.fit(design(length)[trained], present)
        probabilities[:, model.classes_] = _probabilities(model, asked)
        return probabilities

    settings, tried = list(product(lengths, estimators)), []
    for index, (length, estimator) in enumerate(settings):
        progress.report(f"Tuning the {material.settings.baseline} baseline", index / len(settings))
        tried.append([fit(length, estimator, rows, design(length)) for rows, _ in known.cuts])
    best = int(np.argmax([_validation_score(by_cut, known) for by_cut in tried]))
    length, estimator = settings[best]
    tested = _side_by_side(material.testing.in_fold(fold), length)
    return _Fitted(tried[best], fit(length, estimator, known.rows, tested))


def _probabilities(model: Any, design: sp.csr_array) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(design)
    margins = model.decision_function(design)
    return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)


def _correct_and_smooth(base: _Fitted, material: Material, known: FoldLabels) -> _Fitted:
    """PyG's Correct & Smooth (Huang et al. 2021) after `base`, on the same weighted graph."""
    learning, testing = (
        _propagation(scene.smoothers[0].links) for scene in (material.learning, material.testing)
    )

    def by_cut(alphas: tuple[float, float]) -> list[np.ndarray]:
        pairs = zip(base.by_cut, known.cuts, strict=True)
        return [learning(start, rows, known.targets[rows], alphas) for start, (rows, _) in pairs]

    tried = {alphas: by_cut(alphas) for alphas in product(_CORRECTION_ALPHAS, _SMOOTHING_ALPHAS)}
    best = max(tried, key=lambda alphas: _validation_score(tried[alphas], known))
    rows = material.places[known.rows]
    return _Fitted(tried[best], testing(base.whole, rows, known.targets[known.rows], best))


def _propagation(links: Links) -> Callable[..., np.ndarray]:
    from torch_geometric.nn.models import CorrectAndSmooth

    graph = normalised_adjacency(links)

    def propagate(
        start: np.ndarray, rows: np.ndarray, targets: np.ndarray, alphas: tuple[float, float]
    ) -> np.ndarray:
        model = CorrectAndSmooth(_PROPAGATIONS, alphas[0], _PROPAGATIONS, alphas[1])
        beliefs, labels = torch.from_numpy(start).float(), torch.from_numpy(targets).long()
        return model(beliefs, labels, torch.from_numpy(rows), *graph).nan_to_num().numpy()

    return propagate


def _side_by_side(features: Mapping[str, Features], dense_length: float) -> sp.csr_array:
    if nested := [name for name, view in features.items() if view.items is not None]:
        raise UserError(f"A baseline cannot read the {nested[0]} view. Leave it out.")
    blocks = [
        view.values
        if sp.issparse(view.values)
        else sp.csr_array(view.values * (dense_length / view.values.shape[1] ** 0.5))
        for view in features.values()
    ]
    return Features.of_sparse(sp.hstack(blocks)).values.astype(np.float64)


def _validation_score(by_cut: list[np.ndarray], known: FoldLabels) -> float:
    rows, members = known.held_out
    return score(known.targets[rows], np.stack(by_cut)[members, rows].argmax(1)).macro_f1
