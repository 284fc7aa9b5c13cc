"""What the TF-IDF views share. They differ only in what they count."""

from abc import abstractmethod

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import onto_vocabulary
from gdmfn.progress import Progress
from gdmfn.views.base import Features, Unsupported, View


class TermView(View):
    """Logarithmic TF-IDF of the commonest terms that two articles or more share."""

    depends_on = ("vocabulary",)
    lacking = "no two articles have a word in common"

    @abstractmethod
    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        """A matrix of articles × terms, and its terms."""

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        counts, terms = self.count(dataset)
        articles = np.bincount(counts.indices, minlength=len(terms))
        commonest = np.argsort(-articles, kind="stable")[: self.settings.vocabulary]
        kept = commonest[articles[commonest] > 1]
        if not len(kept):
            raise Unsupported(self.lacking)
        rarity = np.log((1 + len(dataset)) / (1 + articles[kept])) + 1
        state = {"terms": terms.gather(kept).to_list(), "rarity": rarity.astype(np.float32)}
        return state, _weigh(state, counts, terms)

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        return _weigh(state, *self.count(dataset))


def _weigh(state: Arrays, counts: sp.csr_array, terms: pl.Series) -> Features:
    weights = onto_vocabulary(counts, terms, state["terms"])
    weights.data = (1 + np.log(weights.data)) * state["rarity"][weights.indices]
    weights.sort_indices()
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return Features.of_sparse(weights)
