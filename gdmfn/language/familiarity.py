"""Whether texts are like those that a model learned from: in language, length and words."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset, positions
from gdmfn.language.identify import language_of, main_language
from gdmfn.language.tokens import content_words, count_terms

_OPENING = 2000
# The share of the training articles that would themselves be called unlike the rest.
_RARE = 0.02
_TIMES_LONGER = 2
_MOST_LANGUAGES_CHECKED = 2000


class Familiarity:
    def __init__(self, texts: pl.Series) -> None:
        texts = texts.fill_null("")
        counts, self._terms = _words(texts)
        self._language = main_language(texts)
        lengths = texts.str.len_chars().to_numpy()
        self._shortest, self._longest = np.quantile(lengths, [_RARE, 1 - _RARE])
        # Each training article is measured against the others, as a new one is against them all.
        self._least_known = np.quantile(_share(counts, counts.sum(axis=0) > 1), _RARE)

    def sentences(self, dataset: Dataset) -> list[str]:
        """How these articles are unlike the training ones. None, if no more than chance has it."""
        texts = dataset.texts.fill_null("")
        counts, terms = _words(texts)
        lengths = texts.str.len_chars().to_numpy()
        sample = texts.gather_every(1 + len(texts) // _MOST_LANGUAGES_CHECKED)
        ways = {
            "in another language": np.array([language_of(one) != self._language for one in sample]),
            "far longer": lengths > _TIMES_LONGER * self._longest,
            "far shorter": lengths < self._shortest / _TIMES_LONGER,
            "full of words that it never saw": (
                _share(counts, positions(terms, self._terms) >= 0) < self._least_known
            ),
        }
        shares = {way: found.mean() for way, found in ways.items() if found.mean() > 5 * _RARE}
        if not shares:
            return []
        if len(dataset) == 1:
            difference = f"This text is unlike what the model learned from: {', '.join(shares)}"
        else:
            listed = ", ".join(f"{share:.0%} are {way}" for way, share in shares.items())
            difference = f"These articles are unlike what the model learned from: {listed}"
        return [f"{difference}. Its measured accuracy does not apply."]


def _words(texts: pl.Series) -> tuple[sp.csr_array, pl.Series]:
    counts, terms = count_terms(texts.str.head(_OPENING), content_words)
    return counts.sign(), terms


def _share(counts: sp.csr_array, known: np.ndarray) -> np.ndarray:
    return (counts @ known) / counts.sum(axis=1).clip(1)
