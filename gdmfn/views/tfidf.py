"""The paper's TF-IDF view."""

from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import content_words, count_terms
from gdmfn.views.terms import TermView

_counts: WeakKeyDictionary[Dataset, tuple[sp.csr_array, pl.Series]] = WeakKeyDictionary()
_counting = Lock()


def thread_texts(dataset: Dataset) -> tuple[pl.Series, np.ndarray]:
    """Every article's text and every reply's, and the article that each belongs to."""
    replies = (dataset.posts["text"].is_not_null() & ~dataset.posts["is_source"]).to_numpy()
    texts = pl.concat([dataset.texts, dataset.posts["text"].filter(replies)])
    return texts, np.concatenate([np.arange(len(dataset)), dataset.post_articles[replies]])


def thread_counts(dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
    """Two views need them, so they are kept for as long as the dataset is."""
    with _counting:
        if dataset not in _counts:
            texts, rows = thread_texts(dataset)
            _counts[dataset] = count_terms(texts, content_words, rows, len(dataset))
        return _counts[dataset]


class Tfidf(TermView):
    name = "tfidf"
    summary = "The words of the article and its posts together"
    plainly = "the words in it and in any replies"

    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        return thread_counts(dataset)
