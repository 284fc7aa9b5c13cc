"""Parquet files and workbooks as sheets: a sheet a visible worksheet."""

from dataclasses import replace

from gdmfn.data.decoders import decoded
from gdmfn.data.decoders.parquet import decode_parquet, try_parquet
from gdmfn.data.decoders.workbook import decode_workbook
from gdmfn.data.sheets.header import sheet_of_grid
from gdmfn.data.sheets.sheet import Sheet, numbered
from gdmfn.data.sources import SourceFile


def read_parquet(file: SourceFile) -> Sheet:
    name, content = file.path.name, file.read()
    decoded(try_parquet, name, content, "Save it again, in parts.")
    return Sheet.of(*numbered([(column.name, column) for column in decode_parquet(name, content)]))


def read_workbook(file: SourceFile, notes: list[str]) -> list[Sheet]:
    remedy = "Delete any stray cells far from the table, or save it as CSV."
    sheets = []
    for about, columns in decoded(decode_workbook, file.path.name, file.read(), remedy):
        if not about["visible"]:
            notes.append(f"In {file.path.name}, the hidden sheet '{about['name']}' was not read.")
        elif columns:
            grid, _ = numbered([("", column) for column in columns])
            sheets.append(replace(sheet_of_grid(grid), part=about["name"]))
    return sheets
