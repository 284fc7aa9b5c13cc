"""Each article's part of the user graph, folded so that no edge of it is ever listed."""

import numpy as np
import scipy.sparse as sp

from gdmfn.graph.edges import MOST_ARTICLES_A_USER
from gdmfn.settings import Propagation

_POWERS = {"symmetric": (0.5, 0.5), "row": (1, 0), "column": (0, 1)}
_PAIRS_AT_A_TIME = 2_000_000


def fold_subgraphs(
    engagements: sp.csr_array, rows: np.ndarray, inputs: np.ndarray, rule: Propagation
) -> tuple[np.ndarray, sp.csr_array]:
    """What two GCN layers and a mean need of the graphs among the users of the articles `rows`.

    With `X` the users' `inputs`, the mean over an article's users of `Â · relu(Â X W) · V` is
    `pooling · relu(nodes · W) · V`. Returns `nodes`, and `pooling` as articles × nodes.

    The cost is the sum of the squares of the users' article counts, so an account with more than
    `MOST_ARTICLES_A_USER` weighs in each article's graph as if that were its only one.
    """
    reach = engagements.sum(axis=0)
    linking = sp.csr_array(engagements.T * (reach <= MOST_ARTICLES_A_USER)[:, None])
    linking.eliminate_zeros()
    wanted = engagements[rows]
    work = np.cumsum(wanted @ np.diff(linking.indptr).clip(1).astype(float)) // _PAIRS_AT_A_TIME
    blocks = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(work)) + 1)
    folded = [_fold(wanted[block], rows[block], linking, inputs, rule) for block in blocks]
    nodes, pooling = zip(*folded, strict=True)
    return np.vstack(nodes), sp.block_diag(pooling, format="csr")


def _fold(
    block: sp.csr_array,
    rows: np.ndarray,
    linking: sp.csr_array,
    inputs: np.ndarray,
    rule: Propagation,
) -> tuple[np.ndarray, sp.csr_array]:
    """A node is a user in one article. Two of them meet there, and in each other shared article."""
    sizes = np.diff(block.indptr)
    article = np.repeat(np.arange(len(rows)), sizes)
    elsewhere = linking[block.indices].tocoo()
    other = elsewhere.col != rows[article[elsewhere.row]]
    node = elsewhere.row[other]
    pairs, place = np.unique(
        article[node] * linking.shape[1] + elsewhere.col[other], return_inverse=True
    )
    meets = sp.csr_array((np.ones(len(node)), (node, place)), (len(article), len(pairs)))
    within = sp.csr_array(
        (np.ones(len(article)), np.arange(len(article)), block.indptr), (len(rows), len(article))
    )
    repeats = meets.sum(axis=1)[:, None]

    def adjacency(values: np.ndarray) -> np.ndarray:
        """`Ã · values`, with self-loops of weight 1."""
        return (within @ values)[article] + meets @ (meets.T @ values) - repeats * values

    degrees = adjacency(np.ones((len(article), 1)))
    left, right = (degrees**-power for power in _POWERS[rule])
    nodes = left * adjacency(right * inputs[block.indices])
    shares = (right * adjacency(left)).ravel() / sizes[article]

    # Most users meet the others only here. All of those get the same row, so one stands for them.
    plain = degrees.ravel() == sizes[article]
    keys = np.where(plain, -1 - article, np.arange(len(article)))
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    pooling = sp.csr_array((shares, (article, merged)), (len(rows), len(first)), np.float32)
    return nodes[first].astype(np.float32), pooling
