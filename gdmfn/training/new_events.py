"""A quick measure of how much of a score is lost on events that training has not seen."""

from collections.abc import Mapping

import numpy as np

from gdmfn.errors import UserError
from gdmfn.settings import Settings
from gdmfn.training.ground import Ground
from gdmfn.training.metrics import score_folds
from gdmfn.training.ridge import designs_of, fit_ridges
from gdmfn.training.splits import make_folds
from gdmfn.training.summary import EventGap
from gdmfn.views.base import Features

_PENALTY = 3.5


def event_gap(features: Mapping[str, Features], ground: Ground) -> EventGap | None:
    """One ridge fit to the run's views, under both splits. None if the data lacks either."""
    dataset = ground.dataset
    # Vectors that come by fold have seen labels that other folds would test.
    if ground.folds.kind == "test" or any(one.by_fold is not None for one in features.values()):
        return None
    try:
        # Most data has no events, so that split is tried first.
        by_event = make_folds(dataset, Settings(split="group"))
        splits = [make_folds(dataset, Settings(split="kfold")), by_event]
    except UserError:
        return None
    rows = np.flatnonzero(dataset.targets >= 0)
    if not (designs := designs_of(features, rows, "cpu").values()):
        return None
    targets, mix = dataset.targets[rows], dict.fromkeys(designs, 1 / len(designs))
    trained = np.concatenate([folds.trained[:, rows] for folds in splits])
    outputs = fit_ridges(mix, targets, trained, [_PENALTY], len(dataset.labels), "cpu")[1]
    by_split = np.split(outputs[:, :, 0].argmax(2).cpu().numpy(), [len(splits[0].names)], axis=1)
    scores = []
    for folds, by_fold in zip(splits, by_split, strict=True):
        fold = folds.of_article[rows]
        scores.append(score_folds(targets, by_fold[np.arange(len(rows)), fold], fold).macro_f1)
    return EventGap(shuffled=scores[0], unseen_events=scores[1])
