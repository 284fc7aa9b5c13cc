"""What a column holds, judged by a sample of its cells."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from gdmfn.data.cells import NOT_AVAILABLE, AmbiguousDates, counts_of, times_of, trimmed
from gdmfn.data.class_names import names_a_class

LINK = r"(?i)^(\[['\x22])?(https?://\S+|(www\.)?[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}/\S*)"
NUMBER = r"^[-+]?[\d.,]*\d([eE][-+]?\d+)?(%| ?/ ?\d+| stars?| out of .*)?$"
# Scripts without spaces count a word for every two letters.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\pL[^\s\p{Han}]*"
_YES_NO = {"true", "false", "yes", "no", "y", "n", "t", "f", "0", "1", "-1"}
_MOST_CLASSES = 20


@dataclass(frozen=True)
class Values:
    sample: pl.Series

    @cached_property
    def cells(self) -> pl.Series:
        """The filled cells as text, cut short."""
        if self.sample.dtype.is_nested() or self.sample.dtype in (pl.Binary, pl.Duration):
            return pl.Series(dtype=pl.String)
        text = trimmed(self.sample).drop_nulls().str.head(400)
        return text.filter(~text.str.to_lowercase().is_in(NOT_AVAILABLE))

    @cached_property
    def distinct(self) -> set[str]:
        return {*self.cells.str.to_lowercase()}

    @property
    def filled(self) -> float:
        return len(self.cells) / max(len(self.sample), 1)

    @property
    def variety(self) -> float:
        return len(self.distinct) / max(len(self.cells), 1)

    @property
    def length(self) -> float:
        return _mean(self.cells.str.len_chars())

    @cached_property
    def words(self) -> float:
        return _mean(self.cells.str.head(100).str.count_matches(_WORD))

    def share(self, pattern: str) -> float:
        return _mean(self.cells.str.contains(pattern))

    @property
    def are_links(self) -> bool:
        return self.share(LINK + r"(\s+https?:\S+|\s+['\x22]\S+)*$") > 0.5

    @property
    def are_numbers(self) -> bool:
        return self.share(NUMBER) > 0.5

    @property
    def are_counts(self) -> bool:
        return _mean(counts_of(self.cells).is_not_null()) > 0.5

    @property
    def are_times(self) -> bool:
        try:
            return _mean(times_of(self.cells.head(100)).is_not_null()) > 0.5
        except AmbiguousDates:
            return True

    @property
    def are_words(self) -> bool:
        return self.share(r"\pL") > 0.5 and not self.are_links

    @property
    def are_prose(self) -> bool:
        return self.words >= 3 and self.variety > 0.3 and self.are_words and not self.are_times

    @property
    def are_ids(self) -> bool:
        return self.variety > 0.5 and self.share(r"\s") == 0

    @property
    def are_yes_or_no(self) -> bool:
        return bool(self.distinct) and self.distinct <= _YES_NO

    @property
    def are_class_numbers(self) -> bool:
        return 0 < len(self.distinct) <= 10 and self.share(r"^-?\d$") == 1

    @property
    def are_categories(self) -> bool:
        """A few short words that repeat, unless there are too few rows to tell."""
        few = len(self.distinct) <= _MOST_CLASSES or self.variety < 0.1
        return few and self.are_words and self.length < 40 and not self.are_numbers

    @property
    def are_verdicts(self) -> bool:
        """Words such as 'fake' and 'half-true'. Bare true and false may answer any question."""
        if self.are_yes_or_no or not self.are_categories:
            return False
        verdicts = [*filter(names_a_class, self.cells.unique())]
        return _mean(self.cells.is_in(pl.Series(verdicts, dtype=pl.String).implode())) >= 0.4


def _mean(values: pl.Series) -> float:
    return float(values.sum()) / max(len(values), 1)
