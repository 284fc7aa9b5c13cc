"""Random walks on the user graph `U = Bᵀ B`, which is far too large to build."""

import numpy as np
import scipy.sparse as sp


def user_kinds(engagements: sp.csr_array) -> np.ndarray:
    """A number for each user, shared by the users who have exactly the same articles."""
    keys = np.random.default_rng(0).integers(2**64, size=engagements.shape[0], dtype=np.uint64)
    return np.unique(engagements.T.astype(np.uint64) @ keys, return_inverse=True)[1]


def neighbour_counts(engagements: sp.csr_array) -> np.ndarray:
    """Each user's weighted degree in `U`."""
    return engagements.T @ (np.diff(engagements.indptr) - 1.0)


def walk(
    engagements: sp.csr_array,
    starts: np.ndarray,
    length: int,
    rng: np.random.Generator,
    p: float = 1,
    q: float = 1,
) -> np.ndarray:
    """node2vec's walks of `length` users, one from each of `starts`, who must have a neighbour.

    A step follows `U`'s weights: to one of the user's articles, in proportion to its other
    users, and on to one of those. It is drawn again by chance, so that a step back counts `1/p`,
    and one out of the last user's neighbourhood `1/q`.
    """
    by_user = engagements.T.tocsr()
    others = np.diff(engagements.indptr).astype(np.int64) - 1
    cumulative = np.concatenate([[0], np.cumsum(others[by_user.indices])])

    def step_from(users: np.ndarray) -> np.ndarray:
        draw = rng.integers(
            cumulative[by_user.indptr[users]], cumulative[by_user.indptr[users + 1]]
        )
        entry = np.searchsorted(cumulative, draw, side="right") - 1
        articles = by_user.indices[entry]
        first = engagements.indptr[articles]
        chosen = engagements.indices[first + draw - cumulative[entry]]
        # The draw leaves out the article's last user, who stands in for the walker itself.
        return np.where(chosen == users, engagements.indices[first + others[articles]], chosen)

    def refused(last: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        near = q == 1 or (by_user[last] * by_user[chosen]).sum(axis=1) > 0
        bias = np.where(chosen == last, 1 / p, np.where(near, 1, 1 / q))
        return rng.random(len(chosen)) * max(1, 1 / p, 1 / q) >= bias

    walks = np.empty((length, len(starts)), np.int64)
    walks[0] = starts
    for step in range(1, length):
        waiting = np.arange(len(starts))
        while len(waiting):
            walks[step, waiting] = step_from(walks[step - 1, waiting])
            if step == 1 or p == q == 1:
                break
            waiting = waiting[refused(walks[step - 2, waiting], walks[step, waiting])]
    return walks.T
