"""Stock phrases, found without looking at a label.

A topic's words turn up anywhere in a text and in ever new company. Boilerplate is pasted in: it
keeps to the start or the end of a title or text, or it is a long run repeated word for word.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.audit.pieces import LINK, SPACED_LETTER, Pieces, split
from gdmfn.data.dataset import URL
from gdmfn.language.tokens import UNSPACED

_SHORT_RUNS, LONG_RUN = (1, 2, 3), 4
# The edge of a field is a twentieth of it, and at least six pieces where that is under a quarter.
_EDGE_SHARE, _EDGE_PIECES = 0.05, 6
_LEAST_AT_EDGE, _LEAST_ABOVE_CHANCE = 0.85, 0.5
_LEAST_AGREEMENT = 0.9
# Each way. It must span a whole footer, and keep `pattern` within the size that a regex may have.
_MOST_GROWTH = 1000
_BUCKETS = np.uint64(2**22)


@dataclass(frozen=True)
class Run:
    """So many pieces that stand together, where they start, and in which articles."""

    size: int
    starts: np.ndarray
    articles: np.ndarray


def recurring_runs(pieces: Pieces, fewest: int) -> list[Run]:
    """The long runs, and the short ones that keep to an edge, which `fewest` articles have."""
    lengths = pieces.lengths[pieces.field]
    edge = np.maximum(np.minimum(_EDGE_PIECES, lengths // 4 + 1), _EDGE_SHARE * lengths)
    found = []
    for size in (LONG_RUN, *_SHORT_RUNS[::-1]):
        starts, hashes = pieces.runs(size)
        before = pieces.place[starts]
        at_start, at_end = before < edge[starts], lengths[starts] - size - before < edge[starts]
        counted = slice(None) if size == LONG_RUN else at_start | at_end
        # Counting in buckets overcounts, so it only rules out, but it does so without a sort.
        buckets = (hashes % _BUCKETS).astype(np.intp)
        often = np.bincount(buckets[counted], minlength=int(_BUCKETS))[buckets] >= fewest
        starts = starts[often]
        table = pl.DataFrame(
            {
                "run": hashes[often],
                "start": starts,
                "article": pieces.article[starts],
                "at_start": at_start[often],
                "at_end": at_end[often],
                "chance": edge[starts] / lengths[starts],
            }
        )
        if size != LONG_RUN:
            table = _keeping_to_an_edge(table)
        runs = table.group_by("run", maintain_order=True).agg("start", pl.col("article").unique())
        runs = runs.filter(pl.col("article").list.len() >= fewest)
        for places, articles in zip(runs["start"], runs["article"], strict=True):
            found.append(Run(size, places.to_numpy(), articles.to_numpy()))
    return found


def _keeping_to_an_edge(table: pl.DataFrame) -> pl.DataFrame:
    """A frequent word is often at an edge by chance, and the more so in a short text."""
    at_edge = pl.max_horizontal("at_start", "at_end")
    # Most words fail on a count of occurrences, which is far cheaper than one of articles.
    likely = table.group_by("run").agg(pl.col("at_start", "at_end").mean()).filter(at_edge >= 0.25)
    table = table.join(likely, "run", "semi", maintain_order="left")
    runs = (
        table.group_by("run", "article")
        .agg(pl.col("at_start", "at_end").any(), pl.col("chance").sum().clip(0, 1))
        .group_by("run")
        .agg(pl.col("at_start", "at_end", "chance").mean())
        .filter(at_edge >= _LEAST_AT_EDGE, at_edge - pl.col("chance") >= _LEAST_ABOVE_CHANCE)
    )
    return table.join(runs, "run", "semi", maintain_order="left")


def whole(pieces: Pieces, run: Run) -> Run:
    """The run with whatever nearly always stands before and after it."""
    starts, size = run.starts, run.size
    for step in (-1, 1):
        for _ in range(_MOST_GROWTH):
            beside = starts + (size if step > 0 else -1)
            place = pieces.place[starts] + beside - starts
            inside = (place >= 0) & (place < pieces.lengths[pieces.field[starts]])
            hashes = pieces.hashes[beside[inside]]
            values, counts = np.unique(hashes, return_counts=True)
            agreeing = starts[inside][hashes == values[counts.argmax()]] if inside.any() else hashes
            holders = np.unique(pieces.article[agreeing])
            if len(holders) < _LEAST_AGREEMENT * len(run.articles):
                break
            starts, size = agreeing + min(step, 0), size + 1
    return Run(size, starts, np.unique(pieces.article[starts]))


def wording(pieces: Pieces, run: Run) -> str:
    """The run as its first article writes it."""
    start = run.starts[0]
    field = pieces.fields.slice(int(pieces.field[start]), 1)
    plain = " ".join(split(field)[0].slice(int(pieces.place[start]), run.size))
    written = field.str.replace_all(URL, LINK).str.extract(pattern(plain), 2)[0]
    return " ".join((written or plain).split())


def word_count(phrase: str) -> float:
    """Two letters of an unspaced script count as a word."""
    words, letters = (
        pl.Series([phrase]).str.count_matches(one)[0] for one in (f"{SPACED_LETTER}+", UNSPACED)
    )
    return words + letters / 2


def pattern(phrase: str) -> str:
    """Matches the phrase in any case and spacing as group 2, between groups 1 and 3."""
    parts = split(pl.Series([phrase]))[0]
    escaped = parts.str.escape_regex().replace(LINK, f"(?:{LINK}|{URL})")
    # A word boundary would not do: there is none between a word and a Chinese character.
    before, after = (
        f"({edge}|[^{SPACED_LETTER}])" if is_word else "()"
        for edge, is_word in zip("^$", parts.str.contains(SPACED_LETTER)[[0, -1]], strict=True)
    )
    return before + "((?i)" + r"\s*".join(escaped) + ")" + after
