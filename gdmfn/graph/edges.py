"""The few edges of `A` that are worth drawing."""

import numpy as np
import scipy.sparse as sp

# An account with more articles than this says little about any pair, and costs their square.
MOST_ARTICLES_A_USER = 500
_ROWS_AT_A_TIME = 1000


def strongest_edges(engagements: sp.csr_array, each: int) -> sp.csr_array:
    """A symmetric graph of each article's `each` closest neighbours.

    Closeness is shared users, with prolific users and much-shared articles counting less.
    """
    reach = engagements.sum(axis=0)
    users = np.flatnonzero((reach > 1) & (reach <= MOST_ARTICLES_A_USER))
    linking = sp.csr_array(engagements[:, users] / np.sqrt(reach[users] - 1))
    size = np.maximum(linking.sign().sum(axis=1), 1) ** 0.5
    linking = sp.csr_array(linking / size[:, None] ** 0.5)
    by_user = linking.T.tocsr()
    blocks = []
    for start in range(0, linking.shape[0], _ROWS_AT_A_TIME):
        block = (linking[start : start + _ROWS_AT_A_TIME] @ by_user).tocoo()
        rows, columns, weights = (
            part[block.row + start != block.col] for part in (block.row, block.col, block.data)
        )
        order = np.lexsort((-weights, rows))
        kept = order[np.arange(len(order)) - np.searchsorted(rows, rows) < each]
        blocks.append(sp.csr_array((weights[kept], (rows[kept], columns[kept])), block.shape))
    nearest = sp.vstack(blocks, format="csr")
    return nearest.maximum(nearest.T)
