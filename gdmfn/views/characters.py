"""Runs of characters, which see spelling, capitals and punctuation in any language."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import count_terms, spaced_pieces
from gdmfn.views.terms import TermView

# Enough to show a style. A whole long article has thousands of runs, which fill the memory.
_OPENING = 1500


class Characters(TermView):
    name = "characters"
    summary = "Runs of two to five characters in the article's opening"
    plainly = "its spelling and punctuation"
    needs = "text"

    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        from sklearn.feature_extraction.text import CountVectorizer

        counts, pieces = count_terms(dataset.texts.str.head(_OPENING), spaced_pieces)
        if pieces.is_empty():
            return counts, pieces
        # Each distinct piece is cut up once, however often it occurs.
        cutter = CountVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), lowercase=False, dtype=np.float32
        )
        runs = sp.csr_array(cutter.fit_transform(pieces.to_list()))
        return counts @ runs, pl.Series(cutter.get_feature_names_out().tolist())
