"""The article's own wording, apart from the replies that would drown it."""

import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import count_terms, words_and_pairs
from gdmfn.views.terms import TermView


class Words(TermView):
    name = "words"
    summary = "The article's own words and pairs of words"
    plainly = "its wording"
    needs = "text"

    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        return count_terms(dataset.texts, words_and_pairs)
