"""Running a finished run's layers again, from its stored layer 0."""

from collections.abc import Mapping

import numpy as np

from gdmfn.settings import PAPER_SMOOTHING
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.training.smoothing import known_labels


def replay(run: Run, what_if: bool = False, verdicts: Mapping[int, int] | None = None) -> Beliefs:
    """With `what_if`, the paper's layers. `verdicts` clamps rows to classes, whatever the rule."""
    states, temperatures = [], []
    for fold, choice in enumerate(run.summary.folds):
        smoothing = PAPER_SMOOTHING if what_if else choice.smoothing
        known = known_labels(run.dataset, run.trained[fold]) * smoothing.clamp
        for row, verdict in (verdicts or {}).items():
            known[row] = np.arange(known.shape[1]) == verdict
        clamping = smoothing.model_copy(update={"clamp": True})
        states.append(run.smoother.replay(run.fold_logits[fold], clamping, known))
        by_layer = choice.temperatures_at(run.stages)
        temperatures.append(by_layer[:1] if what_if else by_layer)
    return Beliefs.stitch(states, temperatures, run.beliefs.fold)


def judges(run: Run, row: int) -> list[int]:
    """The fold that held an article out, or all of them if none did."""
    fold = int(run.beliefs.fold[row])
    return [fold] if fold >= 0 else list(range(len(run.summary.folds)))
