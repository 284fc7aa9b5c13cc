"""Which language a text, or most of a dataset, is in."""

import re
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from gdmfn.data.dataset import URL

ENGLISH = "en"
_NOT_PROSE = re.compile(rf"{URL}|[@#]\w+|[\W\d_]+")
_FEWEST_LETTERS = 12
# Short English often looks a little like Dutch or French, so another language must be far likelier.
_TIMES_LIKELIER = 10
_TEXTS_SAMPLED = 200


def language_of(text: str) -> str:
    """An ISO 639 code. Too little text to tell counts as English, unless its script is another."""
    prose = _NOT_PROSE.sub(" ", text[:5000]).lower()
    letters = prose.replace(" ", "")
    latin = 2 * sum(letter > "\u024f" for letter in letters) <= len(letters)
    if latin and len(letters) < _FEWEST_LETTERS:
        return ENGLISH
    chances = dict(_identifier().rank(prose))
    english, likeliest = chances.pop(ENGLISH), max(chances, key=chances.__getitem__)
    return ENGLISH if latin and chances[likeliest] <= _TIMES_LIKELIER * english else likeliest


def main_language(texts: pl.Series) -> str:
    """English if half of the texts are; otherwise the commonest other language."""
    texts = texts.drop_nulls()
    sample = texts.gather(np.random.default_rng(0).permutation(len(texts))[:_TEXTS_SAMPLED])
    counts = Counter(map(language_of, sample))
    if 2 * counts.pop(ENGLISH, 0) >= len(sample):
        return ENGLISH
    return counts.most_common(1)[0][0]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
