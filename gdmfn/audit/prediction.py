"""How well one clue predicts held-out labels, and whether shuffled labels do as well."""

from dataclasses import dataclass

import numpy as np

from gdmfn.audit.sample import Holdout

SHUFFLES = 499
_LEAST_GAIN = 0.25


@dataclass(frozen=True)
class Skill:
    """
    Attributes:
        accuracy: the mean over the classes of the share that was recognised.
        gain: for the best class, how much more often its own articles were given its name than
            the other classes' were (Youden's J), less two standard errors at their widest.
    """

    accuracy: float
    gain: float

    @property
    def matters(self) -> bool:
        return self.gain >= _LEAST_GAIN


def skill(cells: np.ndarray, targets: np.ndarray, holdout: Holdout) -> Skill:
    """Call each tested article by the class that is most at home in its cell during training."""
    shape = cells.max() + 1, targets.max() + 1
    places = cells * shape[1] + targets

    def count(members: np.ndarray) -> np.ndarray:
        return np.bincount(places[members], minlength=shape[0] * shape[1]).reshape(shape)

    confusion = np.zeros((shape[1], shape[1]))
    for fold, trained in enumerate(holdout.trained):
        counts = count(trained)
        shares = counts / counts.sum(0).clip(1)
        # A tie, as in a cell that training never saw, is split evenly.
        calls = shares == shares.max(1, keepdims=True)
        confusion += count(holdout.tested_fold == fold).T @ (calls / calls.sum(1, keepdims=True))
    sizes = confusion.sum(1)
    tested = np.flatnonzero(sizes)
    if len(tested) < 2:
        return Skill(0, 0)
    rates = confusion[np.ix_(tested, tested)] / sizes[tested, None]
    recalls = rates.diagonal()
    false_calls = (rates.sum(0) - recalls) / (len(tested) - 1)
    return Skill(
        float(recalls.mean()), float((recalls - false_calls - sizes[tested] ** -0.5).max())
    )


def proven_skill(cells: np.ndarray, targets: np.ndarray) -> Skill | None:
    """The skill over five folds, if it matters and no shuffle of the labels equals it."""
    rng = np.random.default_rng(0)
    holdout = Holdout.in_turn(rng.permutation(len(cells)) % 5)
    found = skill(cells, targets, holdout)
    shuffled = (skill(cells, rng.permutation(targets), holdout) for _ in range(SHUFFLES))
    return found if found.matters and all(one.gain < found.gain for one in shuffled) else None
