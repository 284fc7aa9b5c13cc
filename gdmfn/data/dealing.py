"""Dealing whole groups into folds: for the group split, and for the audit that offers it."""

import numpy as np
import polars as pl

from gdmfn.data.dataset import codes

DEFAULT_FOLDS = 4
_MOST_GROUPS_ONE_BY_ONE = 10


def deal_groups(groups: pl.Series, count: int | None = None) -> np.ndarray:
    """Each article's fold. With a fold for each group, they are in the order of their names."""
    units = codes(groups) - 1
    found = int(units.max()) + 1
    count = count or (found if found <= _MOST_GROUPS_ONE_BY_ONE else DEFAULT_FOLDS)
    return units if count == found else deal_by_size(units, count)


def deal_by_size(units: np.ndarray, count: int) -> np.ndarray:
    """Give each unit, largest first, to the hand that holds least."""
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    hands, held = np.empty(len(sizes), int), np.zeros(count, int)
    for unit in np.argsort(-sizes, kind="stable"):
        hands[unit] = held.argmin()
        held[hands[unit]] += sizes[unit]
    return hands[unit_of_row]
