"""A Parquet file as flat columns."""

import io
from collections.abc import Iterator

import polars as pl

from gdmfn.data import limits
from gdmfn.data.cells import in_calendar
from gdmfn.data.worker import Table
from gdmfn.errors import UserError

_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def try_parquet(name: str, content: bytes) -> list[Table]:
    """Only proves the file safe: to decode it again is much quicker than to send its columns."""
    decode_parquet(name, content)
    return []


def decode_parquet(name: str, content: bytes) -> list[pl.Series]:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        rows = scan.select(pl.len()).collect().item()
        limits.check_shape(name, rows, len(scan.collect_schema()), len(content))
        leaves = [leaf for one in scan.collect() for leaf in _leaves(one.name, one.alias(""))]
    except _DAMAGE as error:
        raise UserError(f"{name} is damaged or is not Parquet. Save it again.") from error
    limits.check_shape(name, rows, len(leaves), len(content))
    limits.Tally(len(content)).add(name, leaves)
    return leaves


def _leaves(name: str, column: pl.Series) -> Iterator[pl.Series]:
    """As in JSON, inner names are joined by dots, and paragraphs become one text."""
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _leaves(f"{name}.{field.name}", field.alias(""))
    else:
        yield _plain(column).alias(name)


def _plain(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind == pl.List(pl.String):
        return column.list.join("\n")
    if kind.is_nested() or kind in (pl.Binary, pl.Duration):
        # No role takes these, so their values stay behind.
        return pl.Series(dtype=pl.List(pl.Null) if kind.is_nested() else kind).clear(len(column))
    if kind in (pl.Date, pl.Datetime):
        return in_calendar(column)
    return column if kind.is_numeric() or kind in (pl.Boolean, pl.Null) else column.cast(pl.String)
