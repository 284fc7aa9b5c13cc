"""Logarithmic TF-IDF, from counts of terms."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.language.tokens import onto_vocabulary


def learn_weighting(
    counts: sp.csr_array, terms: pl.Series, most: int, fewest_articles: int = 2
) -> Arrays:
    """The `most` commonest `terms`, and the `rarity` of each."""
    articles = np.bincount(counts.indices, minlength=len(terms))
    commonest = np.argsort(-articles, kind="stable")[:most]
    kept = commonest[articles[commonest] >= fewest_articles]
    rarity = np.log((1 + counts.shape[0]) / (1 + articles[kept])) + 1
    return {"terms": terms.gather(kept).to_list(), "rarity": rarity.astype(np.float32)}


def weighted(weighting: Arrays, counts: sp.csr_array, terms: pl.Series) -> sp.csr_array:
    """Rows of unit length, with a column for each of the weighting's terms."""
    weights = onto_vocabulary(counts, terms, weighting["terms"])
    weights.data = (1 + np.log(weights.data)) * weighting["rarity"][weights.indices]
    weights.sort_indices()
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights
