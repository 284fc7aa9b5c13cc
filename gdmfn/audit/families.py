"""Which articles are copies or near-copies of each other, without comparing every pair."""

from functools import reduce

import numpy as np
import polars as pl
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gdmfn.audit.pieces import Pieces, mixed
from gdmfn.data.dataset import Dataset

LEAST_OVERLAP = 0.7
# Two texts at the least overlap agree in some band 999 times in 1,000.
_BANDS, _HASHES_A_BAND = 16, 3
_FEWEST_PAIRS = 5
# A footer that many articles carry does not make them copies.
_COMMON_SHARE, _COMMON_COUNT = 0.05, 20
_COMPARISONS_AT_A_TIME = 50_000


def first_copies(dataset: Dataset) -> np.ndarray:
    """The first row with each article's wording."""
    rows = dataset.wordings.to_frame().with_row_index()
    return rows.select(pl.col("index").first().over("wording")).to_series().to_numpy()


def families(dataset: Dataset) -> np.ndarray:
    """A number for each article, shared by those that a chain of copies and near-copies joins.

    Near-copies have `LEAST_OVERLAP` of their pairs of neighbouring words in common (Jaccard).
    """
    rows, first = np.arange(len(dataset)), first_copies(dataset)
    pieces, wanted = Pieces.of(dataset.articles.with_columns(dataset.bodies)), first == rows
    starts, hashes = pieces.runs(2)
    distinct, columns = np.unique(hashes, return_inverse=True)
    owners, shape = pieces.article[starts], (len(rows), max(len(distinct), 1))
    pairs = sp.csr_array((wanted[owners], (owners, columns)), shape=shape)
    common, holders = max(_COMMON_COUNT, _COMMON_SHARE * wanted.sum()), pairs.sum(axis=0)
    links = [np.stack([rows, first]), _near_copies(pairs, holders <= common)]
    # A much copied story is common too, but a footer mostly stands beside a passage of the
    # article's own. Half the limit, or a story near it would be part rare and part common.
    many = common / 2
    original = _with_a_passage(pieces, starts[holders[columns] <= many])
    footer = (holders > common) & (2 * pairs[original].sum(axis=0) > holders)
    retold = rows[~original][_near_copies(pairs[~original], ~footer)]
    # A few texts alike in common pairs alone were only made from the same stock sentences.
    stories = _joined(retold, len(rows))
    links.append(retold[:, np.bincount(stories)[stories[retold[0]]] > many])
    return _joined(np.concatenate(links, axis=1), len(rows))


def _joined(links: np.ndarray, count: int) -> np.ndarray:
    graph = sp.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _with_a_passage(pieces: Pieces, starts: np.ndarray) -> np.ndarray:
    """Which articles have `_FEWEST_PAIRS` in a row of the pairs at `starts`."""
    first, last = starts[: 1 - _FEWEST_PAIRS], starts[_FEWEST_PAIRS - 1 :]
    holding = pieces.article[first[last - first < _FEWEST_PAIRS]]
    return np.bincount(holding, minlength=len(pieces.lengths) // 2) > 0


def _near_copies(pairs: sp.csr_array, counted: np.ndarray) -> np.ndarray:
    """(2, links) between rows of articles × pairs of words, if they have enough `counted` ones."""
    pairs = pairs.copy()
    pairs.data &= counted[pairs.indices]
    pairs.eliminate_zeros()
    sizes = np.diff(pairs.indptr)
    pairs.data &= np.repeat(sizes >= _FEWEST_PAIRS, sizes)
    pairs.eliminate_zeros()
    links, candidates = [np.empty((2, 0), int)], _candidates(pairs)
    for start in range(0, candidates.shape[1], _COMPARISONS_AT_A_TIME):
        one, other = some = candidates[:, start : start + _COMPARISONS_AT_A_TIME]
        shared = np.diff(pairs[one].multiply(pairs[other]).indptr)
        links.append(some[:, shared >= LEAST_OVERLAP * (sizes[one] + sizes[other] - shared)])
    return np.concatenate(links, axis=1)


def _candidates(pairs: sp.csr_array) -> np.ndarray:
    """(2, candidates) by MinHash. In a band's bucket, each is compared only with the next."""
    rows = np.flatnonzero(np.diff(pairs.indptr))
    rng, found = np.random.default_rng(0), []
    columns = pairs.indices.astype(np.intp)

    def least_hashes() -> np.ndarray:
        hashes = rng.integers(2**32, size=pairs.shape[1], dtype=np.uint32)
        return np.minimum.reduceat(hashes[columns], pairs.indptr[rows]).astype(np.uint64)

    for _ in range(_BANDS):
        buckets = reduce(mixed, (least_hashes() for _ in range(_HASHES_A_BAND)))
        order = np.argsort(buckets, kind="stable")
        together = np.flatnonzero(buckets[order[1:]] == buckets[order[:-1]])
        found.append(rows[order[together]] * pairs.shape[0] + rows[order[together + 1]])
    return np.stack(np.divmod(np.unique(np.concatenate(found)), pairs.shape[0]))
