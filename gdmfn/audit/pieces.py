"""Titles and texts as one long array of hashed words and marks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from gdmfn.data.dataset import URL
from gdmfn.language.tokens import UNSPACED

LINK = "⎘"
SPACED_LETTER = rf"[\w--{UNSPACED}]"
# A dictionary would find the words of unspaced scripts, but too slowly to run before each training.
_PIECE = rf"{SPACED_LETTER}+|\S"
_CHARACTERS_IN_ALL = 20_000_000
_FEWEST_CHARACTERS = 300
_FIELDS_AT_A_TIME = 20_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def split(texts: pl.Series) -> pl.Series:
    """The pieces of each text: words, marks, links, and the letters of unspaced scripts."""
    return texts.str.replace_all(URL, f" {LINK} ").str.to_lowercase().str.extract_all(_PIECE)


def mixed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A hash of two hashes, in that order."""
    return (one ^ (one >> np.uint64(29))) * _MIXER + other


@dataclass(frozen=True)
class Pieces:
    """`fields` is each article's title and then its text, and `lengths` their numbers of pieces."""

    fields: pl.Series
    lengths: np.ndarray
    hashes: np.ndarray

    @classmethod
    def of(cls, articles: pl.DataFrame) -> "Pieces":
        """In a large dataset only the two ends of a long text are read."""
        fields = articles.select(pl.concat_list("title", "text").explode().fill_null(""))
        most = max(_CHARACTERS_IN_ALL // max(len(articles), 1), _FEWEST_CHARACTERS)
        field = pl.first()
        ends = field.str.head(most // 2) + " " + field.str.tail(most // 2)
        fields = fields.select(pl.when(field.str.len_chars() > most).then(ends).otherwise(field))
        lengths, hashes = [np.empty(0, int)], [np.empty(0, np.uint64)]
        for part in fields.iter_slices(_FIELDS_AT_A_TIME):
            pieces = split(part.to_series())
            lengths.append(pieces.list.len().to_numpy())
            hashes.append(pieces.explode().drop_nulls().hash().to_numpy())
        return cls(fields.to_series(), np.concatenate(lengths), np.concatenate(hashes))

    @cached_property
    def field(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @cached_property
    def article(self) -> np.ndarray:
        return self.field // 2

    @cached_property
    def place(self) -> np.ndarray:
        """How many pieces come before each in its field."""
        return np.arange(len(self.field)) - (np.cumsum(self.lengths) - self.lengths)[self.field]

    def runs(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Where every run of `size` pieces within one field starts, and its hash."""
        count = max(len(self.hashes) - size + 1, 0)
        hashes = self.hashes[:count]
        for step in range(1, size):
            hashes = mixed(hashes, self.hashes[step : step + count])
        starts = np.flatnonzero(self.field[:count] == self.field[size - 1 :])
        return starts, hashes[starts]
