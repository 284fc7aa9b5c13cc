"""Tables for use outside the app."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from gdmfn.errors import UserError
from gdmfn.files import replacing


def csv_text(table: pl.DataFrame, separator: str = ",") -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = pl.col(pl.String)
    formula = text.str.contains(r"^[=+\-@\t\r]") & ~text.str.contains(r"^[+-]?\d+(\.\d+)?$")
    guarded = table.with_columns(pl.when(~formula).then(text).otherwise("'" + text))
    return guarded.write_csv(separator=separator)


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_bytes(csv_text(table).encode()),
    ".tsv": lambda table, path: path.write_bytes(csv_text(table, "\t").encode()),
    ".parquet": pl.DataFrame.write_parquet,
    ".json": pl.DataFrame.write_json,
    ".jsonl": pl.DataFrame.write_ndjson,
}


def write_table(table: pl.DataFrame, path: Path) -> None:
    if (suffix := path.suffix.lower()) not in _WRITERS:
        raise UserError(f"Cannot export to {path.name}. End its name in {', '.join(_WRITERS)}.")
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    with replacing(path) as temporary:
        _WRITERS[suffix](table, temporary)
