"""Dates, ids and sources as cells: a few periods, ranges or names that articles share."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.audit.finding import Kind
from gdmfn.data.chronology import article_times
from gdmfn.data.dataset import Dataset, positions
from gdmfn.graph.links import source_names

_MOST_RANGES = 40
_ARTICLES_A_RANGE = 15
_MOST_NAMES = 1000
_LEAST_SHARE_OF_IDS, _FEWEST_IDS = 0.01, 5


@dataclass(frozen=True)
class Clue:
    """`cells` holds each article's index into `names`. Ranges keep the `values` they divide."""

    kind: Kind
    cells: np.ndarray
    names: list[str]
    values: pl.Series | None = None

    @property
    def ordered(self) -> bool:
        return self.values is not None


def dates(dataset: Dataset) -> Clue:
    times = pl.Series(article_times(dataset)).fill_nan(None)
    shown = pl.from_epoch(times.cast(pl.Int64), "s").dt.strftime("%Y-%m-%d %H:%M")
    return _ranges("time", times, shown, "no date")


def id_ranges(dataset: Dataset) -> Clue:
    """Shorter ids come first, which puts numbers in order with or without a prefix."""
    ids = dataset.articles["id"]
    order = pl.select(pl.struct(length=ids.str.len_chars(), id=ids).rank()).to_series()
    return _ranges("id", order, ids.str.head(24), "no id")


def id_words(dataset: Dataset) -> Clue:
    """The parts that many ids share, such as 'fake' in 'fake_12', 'fake12' and '3e9a-fake'."""
    part = pl.col("part")
    parts = (
        dataset.articles.select("id", part=pl.col("id").str.extract_all(r"[\p{L}\d]+"))
        .explode("part")
        .with_columns(part.str.replace(r"^(\p{L}+)\d+$|^\d+(\p{L}+)$", "${1}${2}"))
    )
    common = pl.len().over("part") >= max(_FEWEST_IDS, _LEAST_SHARE_OF_IDS * len(dataset))
    words = (
        parts.with_columns(pl.when(common).then(part))
        .group_by("id", maintain_order=True)
        .agg(part.str.join(" "))
    )
    return _named("id", words["part"].replace("", "no shared part"))


def sources(dataset: Dataset) -> Clue:
    return _named("source", source_names(dataset).fill_null("no source"))


def range_cells(values: pl.Series) -> np.ndarray:
    """Ranges of about one size, which never part equal values, and a last cell for the missing."""
    known = max(values.count(), 1)
    count = min(max(known // _ARTICLES_A_RANGE, 2), _MOST_RANGES)
    cells = ((values.rank("average") - 1) * count // known).rank("dense").cast(pl.Int64) - 1
    return cells.fill_null(cells.drop_nulls().n_unique()).to_numpy()


def _ranges(kind: Kind, values: pl.Series, shown: pl.Series, missing: str) -> Clue:
    cells = range_cells(values)
    table = pl.DataFrame({"cell": cells, "value": values, "shown": shown}).drop_nulls("value")
    firsts = table.sort("value").unique("cell", keep="first", maintain_order=True)["shown"]
    names = [f"from {first}" for first in firsts]
    return Clue(kind, cells, [*names, missing], values)


def _named(kind: Kind, values: pl.Series) -> Clue:
    """Commonest first, and a last cell for the names that are too rare to learn from."""
    counts = values.alias("name").value_counts().filter(pl.col("count") > 1)
    names = counts.sort("count", "name", descending=[True, False])["name"].head(_MOST_NAMES)
    cells = positions(values, names).astype(int) % (len(names) + 1)
    return Clue(kind, cells, [*names, "(rare ones)"])
