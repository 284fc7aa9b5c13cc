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
    pairs = _word_pairs(Pieces.of(dataset.articles), first == rows)
    sizes = np.diff(pairs.indptr)
    links, candidates = [np.stack([rows, first])], _candidates(pairs)
    for start in range(0, candidates.shape[1], _COMPARISONS_AT_A_TIME):
        one, other = some = candidates[:, start : start + _COMPARISONS_AT_A_TIME]
        shared = np.diff(pairs[one].multiply(pairs[other]).indptr)
        links.append(some[:, shared >= LEAST_OVERLAP * (sizes[one] + sizes[other] - shared)])
    one, other = np.concatenate(links, axis=1)
    graph = sp.coo_array((np.ones(len(one)), (one, other)), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def _word_pairs(pieces: Pieces, wanted: np.ndarray) -> sp.csr_array:
    """Articles × pairs of words, with empty rows for the unwanted and the very short."""
    starts, hashes = pieces.runs(2)
    distinct, columns = np.unique(hashes, return_inverse=True)
    rows = pieces.article[starts]
    shape = len(wanted), max(len(distinct), 1)
    pairs = sp.csr_array((wanted[rows], (rows, columns)), shape=shape)
    pairs.eliminate_zeros()
    common = max(_COMMON_COUNT, _COMMON_SHARE * wanted.sum())
    pairs.data &= np.bincount(pairs.indices)[pairs.indices] <= common
    pairs.eliminate_zeros()
    sizes = np.diff(pairs.indptr)
    pairs.data &= np.repeat(sizes >= _FEWEST_PAIRS, sizes)
    pairs.eliminate_zeros()
    return pairs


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
