"""Scores of held-out predictions."""

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from gdmfn.data.dataset import Dataset
from gdmfn.training.splits import Folds
from gdmfn.training.summary import Scores


def score(targets: np.ndarray, predictions: np.ndarray) -> Scores:
    """Precision, recall and F1 are means over the classes."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        targets, predictions, average="macro", zero_division=0
    )
    accuracy = float((targets == predictions).mean())
    return Scores(accuracy=accuracy, precision=precision, recall=recall, macro_f1=f1)


def score_folds(targets: np.ndarray, predictions: np.ndarray, folds: np.ndarray) -> Scores:
    """The mean over the folds; pooled if a fold lacks a class, whose F1 would be undefined."""
    tested = folds >= 0
    parts = [folds == fold for fold in np.unique(folds[tested])]
    classes = len(np.unique(targets[tested]))
    if any(len(np.unique(targets[part])) < classes for part in parts):
        parts = [tested]
    return Scores.mean([score(targets[part], predictions[part]) for part in parts])


def majority_scores(dataset: Dataset, folds: Folds) -> Scores:
    """Always answering with the commonest class among the fold's training articles."""
    commonest = [
        np.bincount(dataset.targets[folds.training_rows(fold)]).argmax()
        for fold in range(len(folds.names))
    ]
    return score_folds(dataset.targets, np.array(commonest)[folds.of_article], folds.of_article)
