"""How hard each neighbour pushed one article's prediction."""

from dataclasses import dataclass

import numpy as np

from gdmfn.data.dataset import Dataset
from gdmfn.settings import PAPER_SMOOTHING
from gdmfn.training.replay import judges
from gdmfn.training.run import Run
from gdmfn.training.smoothing import known_labels


@dataclass(frozen=True)
class Pushes:
    """In log-odds of `winner` against `runner_up`, the top two classes at the last layer.

    `by_article` adds up to `after − before`. All of it is within the fold that held the article
    out, and before the temperature; for an unlabelled article it is the mean over the folds.
    """

    winner: int
    runner_up: int
    before: float
    after: float
    by_article: np.ndarray

    @property
    def pushers(self) -> int:
        return int(np.count_nonzero(self.by_article))

    def strongest(self, most: int) -> np.ndarray:
        order = np.argsort(-np.abs(self.by_article), kind="stable")
        return order[: min(most, self.pushers)]


def pushes(run: Run, row: int, what_if: bool = False) -> Pushes:
    """With `what_if`, those of the paper's layers."""
    tested_by, classes = run.beliefs.fold, len(run.summary.classes)
    folds = judges(run, row)
    first, last, pulls = np.zeros(classes), np.zeros(classes), np.zeros((len(tested_by), classes))
    for fold in folds:
        smoothing = PAPER_SMOOTHING if what_if else run.summary.folds[fold].smoothing
        trained = run.trained[fold]
        known = known_labels(run.dataset, trained)
        states = run.smoother.replay(run.fold_logits[fold].astype(np.float64), smoothing, known)
        # The paper's rule keeps every layer's pull; the anchored one only the last's.
        sent = np.exp(states[:-1] if smoothing.rule == "paper" else states[-2:-1])
        if smoothing.clamp:
            sent[:, trained] = known[trained]
        weights = run.smoother.graph(smoothing).block(np.array([row]), np.arange(len(tested_by)))
        costs = np.array(smoothing.compatibility or -np.eye(classes))
        pulls -= smoothing.coupling * weights.toarray().T * (sent.sum(0) @ costs) / len(folds)
        first += states[0, row] / len(folds)
        last += states[-1, row] / len(folds)
    a, b = np.argsort(-last, kind="stable")[:2].tolist()
    return Pushes(a, b, first[a] - first[b], last[a] - last[b], pulls[:, a] - pulls[:, b])


def users_between(dataset: Dataset, row: int, other: int) -> list[str]:
    """The users whom two articles share, by screen name where they have one."""
    mine, theirs = (dataset.engagements[[one]].indices for one in (row, other))
    users = dataset.users[np.intersect1d(mine, theirs)]
    return users["screen_name"].fill_null(users["id"]).to_list()
