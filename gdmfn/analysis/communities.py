"""What each of the graph's communities talks about."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import content_words, count_terms

_WORDS = 6
_OPENING = 1000


def describe_communities(dataset: Dataset, communities: np.ndarray) -> pl.DataFrame:
    """A row a community, with the words that far more of its articles use than the others do."""
    openings = dataset.texts.str.head(_OPENING).str.replace_all(r"(?i)@\w+|\b(rt|amp|url)\b", " ")
    counts, terms = count_terms(openings, content_words)
    members = sp.csr_array(communities == np.arange(communities.max() + 1)[:, None], dtype="f4")
    used, sizes = members @ counts.sign(), members.sum(axis=1)
    everywhere, typical = counts.sign().sum(axis=0) / len(dataset), []
    for community, size in enumerate(sizes):
        row = used[[community]]
        share = row.data / size
        telling = share * np.log(share / everywhere[row.indices]) * (row.data > 1)
        best = np.lexsort((row.indices, -telling))[: min(_WORDS, int((telling > 0).sum()))]
        typical.append(", ".join(terms.gather(row.indices[best])))
    return pl.DataFrame(
        {"community": np.arange(len(sizes)) + 1, "articles": sizes.astype(int), "words": typical},
        schema_overrides={"words": pl.String},
    )
