"""Samples of the tables that an import would read, taken in a worker so that the app is safe."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

import polars as pl

from gdmfn.data.readers import reader_of
from gdmfn.data.sheets import read_sheets, table_files
from gdmfn.data.sheets.sheet import Sheet
from gdmfn.data.sources import files_in, list_files
from gdmfn.data.worker import Cap, Stopped, Table, run_capped
from gdmfn.errors import UserError
from gdmfn.progress import SILENT

_CAP = Cap(memory=4 * 10**9, seconds=120)
# The app holds the samples, and guesses their columns at every click.
_MOST_COLUMNS, _MOST_BYTES, _CELL_LENGTH = 2000, 10**8, 1000


def sample_sheets(paths: Sequence[Path]) -> list[Sheet]:
    """None if there are no tables or too many to show, or if the import will refuse them."""
    listed = json.dumps([str(path.absolute()) for path in paths]).encode()
    try:
        tables = run_capped(_samples, "", listed, _CAP)
    except (Stopped, UserError):
        return []
    return [
        Sheet(pl.DataFrame({column.name: column for column in columns}), **about)
        for about, columns in tables
    ]


def _samples(_: str, listed: bytes) -> list[Table]:
    paths = [*map(Path, json.loads(listed))]
    with ExitStack() as closing:
        # A published archive shows what it is long before it is all unpacked.
        if any(reader_of([file]) for path in paths for file in files_in(path, SILENT, closing)):
            return []
    with ExitStack() as closing:
        sheets = read_sheets(table_files(list_files(paths, SILENT, closing)), SILENT, [])
    tables = [*map(_sample, sheets)]
    columns = [column for table in tables for column in table.columns]
    size = sum(column.estimated_size() for column in columns)
    return tables if len(columns) <= _MOST_COLUMNS and size <= _MOST_BYTES else []


def _sample(sheet: Sheet) -> Table:
    about = {one.name: getattr(sheet, one.name) for one in fields(sheet) if one.name != "table"}
    columns = [
        column.str.strip_chars_start().str.head(_CELL_LENGTH)
        if column.dtype == pl.String
        else column
        for column in sheet.sample
    ]
    return Table(about, columns)
