"""The articles that share users with one article."""

import numpy as np

from gdmfn.data.dataset import Dataset


def shared_users(
    dataset: Dataset, rows: np.ndarray, columns: np.ndarray | None = None
) -> np.ndarray:
    """A block of `A`: the users shared by each of `rows` with each of `columns`, by default all."""
    engagements = dataset.engagements
    others = engagements if columns is None else engagements[columns]
    return (others @ engagements[rows].T).T.toarray().astype(int)


def strongest_neighbours(dataset: Dataset, row: int, most: int) -> tuple[np.ndarray, int]:
    """Up to `most` neighbours, strongest first, and how many there are in all."""
    shared = shared_users(dataset, np.array([row]))[0]
    shared[row] = 0
    total = int(np.count_nonzero(shared))
    return np.argsort(-shared, kind="stable")[: min(most, total)], total
