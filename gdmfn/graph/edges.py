"""Edges between articles, listed where a product with `B` will not do."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

# An account with more articles than this says little about any pair, and costs their square.
MOST_ARTICLES_A_USER = 500
_ROWS_AT_A_TIME = 1000


def linking_columns(matrix: sp.csr_array) -> tuple[sp.csr_array, np.ndarray]:
    """The columns that link a few articles, and how many articles each has."""
    reach = np.bincount(matrix.indices, minlength=matrix.shape[1])
    columns = np.flatnonzero((reach > 1) & (reach <= MOST_ARTICLES_A_USER))
    return matrix[:, columns], reach[columns]


def shared_at_least(engagements: sp.csr_array, fewest: int, damp_prolific: bool) -> sp.csr_array:
    """`A` with only the pairs that share `fewest` users or more."""
    linking, reach = linking_columns(engagements)
    counts = _pairs(linking, lambda rows, weights: weights >= fewest)
    if not damp_prolific:
        return counts
    damped = sp.csr_array(linking / np.sqrt(reach - 1))
    return _pairs(damped, lambda rows, weights: weights > 0) * counts.sign()


def nearest(vectors: sp.csr_array, each: int, least: float = 0) -> sp.csr_array:
    """A symmetric graph of each row's `each` largest products with another, above `least`."""

    def largest(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        large = np.flatnonzero(weights > least)
        order = large[np.lexsort((-weights[large], rows[large]))]
        return order[np.arange(len(order)) - np.searchsorted(rows[order], rows[order]) < each]

    kept = _pairs(vectors, largest)
    return kept.maximum(kept.T)


def strongest_edges(engagements: sp.csr_array, each: int) -> sp.csr_array:
    """Each article's closest, with prolific users and much-shared articles counting less."""
    linking, reach = linking_columns(engagements)
    size = np.diff(linking.indptr).clip(1)
    return nearest(sp.csr_array(linking / np.sqrt(reach - 1) / size[:, None] ** 0.25), each)


def _pairs(
    vectors: sp.csr_array, keep: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> sp.csr_array:
    """Those products between different rows that `keep` picks, a block of rows at a time."""
    transposed, blocks = vectors.T.tocsr(), []
    for start in range(0, vectors.shape[0], _ROWS_AT_A_TIME):
        block = (vectors[start : start + _ROWS_AT_A_TIME] @ transposed).tocoo()
        others = block.row + start != block.col
        rows, columns, weights = (part[others] for part in (block.row, block.col, block.data))
        kept = keep(rows, weights)
        blocks.append(sp.csr_array((weights[kept], (rows[kept], columns[kept])), block.shape))
    return sp.vstack(blocks, format="csr")
