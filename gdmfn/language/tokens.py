"""Splitting texts into terms and counting them."""

from collections.abc import Callable

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import URL, positions

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = r"\w+"
_TEXTS_AT_A_TIME = 200_000

Splitter = Callable[[pl.Expr], pl.Expr]


def _plain(text: pl.Expr) -> pl.Expr:
    lower = text.str.normalize("NFKC").str.replace_all(URL, " ").str.to_lowercase()
    return lower.map_batches(_with_spaces, pl.String)


def _with_spaces(texts: pl.Series) -> pl.Series:
    """ICU's dictionaries find the words of scripts that are written without spaces."""
    unspaced = texts.filter(texts.str.contains(UNSPACED)).unique()
    if unspaced.is_empty():
        return texts
    from icu4py.breakers import WordBreaker

    # A breaker is slow to make, so one reads them all, a line each.
    lines = unspaced.str.replace_all("\n", " ").str.join("\n").item()
    return texts.replace(unspaced, pl.Series(" ".join(WordBreaker(lines, "und")).split("\n")))


def content_words(text: pl.Expr) -> pl.Expr:
    """The paper's preparation: lower case, no URLs, no stop words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    dropped = sorted(ENGLISH_STOP_WORDS | set("abcdefghijklmnopqrstuvwxyz"))
    return _plain(text).str.extract_all(_WORD).list.filter(~pl.element().is_in(dropped))


def words_and_pairs(text: pl.Expr) -> pl.Expr:
    """Every word and mark, and every two that stand together: style as well as topic."""
    words = _plain(text).str.extract_all(rf"{_WORD}|[^\w\s]")
    pairs = words.list.eval((pl.element() + " " + pl.element().shift(-1)).drop_nulls())
    return words.list.concat(pairs)


def spaced_pieces(text: pl.Expr) -> pl.Expr:
    """Whatever stands between spaces, as typed. A link keeps nothing of its address."""
    return text.str.normalize("NFC").str.replace_all(URL, " ⎘ ").str.extract_all(r"\S+")


def count_terms(
    texts: pl.Series, split: Splitter, rows: np.ndarray | None = None, size: int | None = None
) -> tuple[sp.csr_array, pl.Series]:
    """A matrix of `size` rows × terms, and its terms in order. Text `i` adds to `rows[i]`."""
    table = pl.DataFrame({"row": np.arange(len(texts)) if rows is None else rows, "text": texts})
    counts = pl.concat(
        part.select("row", term=split(pl.col("text")))
        .explode("term")
        .drop_nulls()
        .group_by("row", "term")
        .len()
        for part in table.iter_slices(_TEXTS_AT_A_TIME)
    )
    terms = counts["term"].unique().sort()
    places = counts["row"].to_numpy(), positions(counts["term"], terms)
    shape = len(texts) if size is None else size, len(terms)
    return sp.csr_array((counts["len"].to_numpy().astype(np.float32), places), shape), terms


def onto_vocabulary(counts: sp.csr_array, terms: pl.Series, vocabulary: list[str]) -> sp.csr_array:
    """The same counts with a column for each term of `vocabulary`."""
    columns = positions(terms, pl.Series(vocabulary, dtype=pl.String))
    known = np.flatnonzero(columns >= 0)
    move = np.ones(len(known), np.float32), (known, columns[known])
    return counts @ sp.csr_array(move, shape=(len(terms), len(vocabulary)))
