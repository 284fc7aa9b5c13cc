"""Scores of held-out predictions. They come from counts, so that thousands can be had at once."""

import numpy as np

from gdmfn.data.dataset import Dataset
from gdmfn.training.splits import Folds
from gdmfn.training.summary import Scores

# So that one certain mistake does not make the mean infinite.
LEAST_PROBABILITY = 1e-15


def score(targets: np.ndarray, predictions: np.ndarray) -> Scores:
    """Precision, recall and F1 are means over the classes that occur or are predicted."""
    return score_folds(targets, predictions, np.zeros(len(targets), int))


def score_folds(targets: np.ndarray, predictions: np.ndarray, folds: np.ndarray) -> Scores:
    return Scores(**{name: float(one) for name, one in scores(targets, predictions, folds).items()})


def scores(
    targets: np.ndarray, predictions: np.ndarray, folds: np.ndarray
) -> dict[str, np.ndarray]:
    """The fields of `Scores` for `predictions` of shape (..., articles)."""
    return from_tallies(tallies(targets, predictions, scoring_parts(targets, folds)))


def scoring_parts(targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """What a score is averaged over: the folds, or one pool if a fold lacks a class.

    Articles that are not scored get −1.
    """
    tested = (folds >= 0) & (targets >= 0)
    parts = np.full(len(folds), -1)
    distinct, parts[tested] = np.unique(folds[tested], return_inverse=True)
    pairs = np.unique(parts[tested] * (targets.max() + 1) + targets[tested])
    whole = len(pairs) == len(distinct) * len(np.unique(targets[tested]))
    return parts if whole else np.minimum(parts, 0)


def tallies(
    targets: np.ndarray, predictions: np.ndarray, parts: np.ndarray, count: int = 0
) -> np.ndarray:
    """(..., parts, 3, classes): how many articles are of a class, are called it, and both."""
    used = parts >= 0
    targets, called = targets[used], predictions.reshape(-1, len(used))[:, used]
    shape = len(called), count or parts.max() + 1, int(max(targets.max(), called.max())) + 1
    place = (np.arange(shape[0])[:, None] * shape[1] + parts[used]) * shape[2]
    cells = place + targets, place + called, (place + called)[called == targets]
    counts = [np.bincount(one.ravel(), minlength=np.prod(shape)).reshape(shape) for one in cells]
    return np.stack(counts, axis=2).reshape(*predictions.shape[:-1], shape[1], 3, shape[2])


def from_tallies(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Means over the parts that hold any article."""
    actual, called, right = np.moveaxis(counts, -2, 0)
    classes = np.count_nonzero(actual + called, axis=-1).clip(1)
    filled = np.count_nonzero(actual.sum(-1), axis=-1).clip(1)

    def macro(total: np.ndarray) -> np.ndarray:
        return ((right / total.clip(1e-9)).sum(-1) / classes).sum(-1) / filled

    return {
        "accuracy": (right.sum(-1) / actual.sum(-1).clip(1e-9)).sum(-1) / filled,
        "precision": macro(called),
        "recall": macro(actual),
        "macro_f1": macro((actual + called) / 2),
    }


def log_loss(probabilities: np.ndarray, targets: np.ndarray) -> float:
    given = probabilities[np.arange(len(targets)), targets]
    return float(-np.log(given.clip(LEAST_PROBABILITY)).mean())


def confusion(targets: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """A row for each true class."""
    return np.bincount(targets * classes + predictions, minlength=classes**2).reshape(classes, -1)


def majority_scores(dataset: Dataset, folds: Folds) -> Scores:
    """Always answering with the commonest class among the fold's training articles."""
    commonest = [
        np.bincount(dataset.targets[folds.training_rows(fold)]).argmax()
        for fold in range(len(folds.names))
    ]
    return score_folds(dataset.targets, np.array(commonest)[folds.of_article], folds.of_article)
