"""Which articles say nearly the same. A claim comes in many wordings, and they share its label."""

import numpy as np
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.progress import Progress
from gdmfn.views.base import Features, View
from gdmfn.views.sentence import Sentence

_NEAREST, _MOST_LANDMARKS, _ROWS_AT_A_TIME = 20, 20_000, 1000
_SHARPNESS = 3
# The last of the nearest fades in over this much cosine, so that rounding cannot swap it out.
_FADE = 0.01


class Similar(View):
    """A column for each landmark, which is an article of the dataset that it was fitted on."""

    name = "similar"
    summary = "Which articles are nearest to it, as the sentence view reads them"
    plainly = "the articles that say nearly the same"
    needs = "text"
    depends_on = Sentence.depends_on
    cost = Sentence.cost

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        state, meanings = Sentence(self.settings, self.cache).fit(dataset, progress)
        chosen = np.random.default_rng(0).permutation(np.flatnonzero(meanings.present))
        state["landmarks"] = _unit(meanings.values[chosen[:_MOST_LANDMARKS]]).astype(np.float16)
        return state, _nearness(meanings, state["landmarks"])

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        meanings = Sentence(self.settings, self.cache).apply(state, dataset, progress)
        return _nearness(meanings, state["landmarks"])


def _nearness(meanings: Features, landmarks: np.ndarray) -> Features:
    blocks, landmarks = [], landmarks.astype(np.float32)
    beyond = -min(_NEAREST + 1, len(landmarks))
    for start in range(0, len(meanings.present), _ROWS_AT_A_TIME):
        cosines = _unit(meanings.values[start : start + _ROWS_AT_A_TIME]) @ landmarks.T
        floor = np.partition(cosines, beyond, axis=1)[:, [beyond]]
        fade = ((cosines - floor) / _FADE).clip(0, 1)
        weights = fade * np.exp(_SHARPNESS * (cosines - 1))
        # A landmark is its own nearest, at weight 1. Others are scaled as if they were too.
        lengths = np.sqrt(np.square(weights).sum(axis=1) + 1 - np.square(weights.max(axis=1)))
        blocks.append(sp.csr_array(weights / lengths[:, None]))
    return Features.of_sparse(sp.vstack(blocks))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
