"""What the TF-IDF views share. They differ only in what they count."""

from abc import abstractmethod

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.language.weighting import learn_weighting, weighted
from gdmfn.progress import Progress
from gdmfn.views.base import Features, Unsupported, View


class TermView(View):
    """Logarithmic TF-IDF of the commonest terms that two articles or more share."""

    depends_on = ("vocabulary",)
    one_core = True
    lacking = "no two articles have a word in common"
    # A row's length is its number of terms to this power.
    growth = 0.0

    @abstractmethod
    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        """A matrix of articles × terms, and its terms."""

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        counts, terms = self.count(dataset)
        state = learn_weighting(counts, terms, self.settings.vocabulary)
        if not state["terms"]:
            raise Unsupported(self.lacking)
        return state, self._features(weighted(state, counts, terms))

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        return self._features(weighted(state, *self.count(dataset)))

    def _features(self, rows: sp.csr_array) -> Features:
        sizes = np.diff(rows.indptr)
        rows.data *= np.repeat(sizes**self.growth, sizes)
        return Features.of_sparse(rows)
