"""Excel and OpenDocument workbooks: a table a visible worksheet."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace

import fastexcel
import polars as pl

from gdmfn.data.sheets.header import sheet_of_grid
from gdmfn.data.sheets.sheet import Sheet
from gdmfn.data.sources import SourceFile, check_limits
from gdmfn.errors import UserError

_PAST_15_DIGITS = r"^\d{16,}$"


def read_workbook(file: SourceFile, notes: list[str]) -> list[Sheet]:
    content = file.read()
    with suppress(zipfile.BadZipFile):  # an .xls is no zip
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_limits(file.path, len(members), sum(member.file_size for member in members))
    sheets = []
    try:
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            worksheet = book.load_sheet(name, header_row=None, dtypes="string")
            if worksheet.visible != "visible":
                notes.append(f"In {file.path.name}, the hidden sheet '{name}' was not read.")
            elif worksheet.height:
                grid = _with_rounding_shown(worksheet.to_polars(), book, name)
                # Excel writes a carriage return inside a cell as this code.
                grid = grid.with_columns(pl.all().str.replace_all("_x000D_", "\r", literal=True))
                sheets.append(replace(sheet_of_grid(grid), part=name))
    except fastexcel.FastExcelError as error:
        raise UserError(
            f"{file.path.name} is damaged, locked with a password or not a workbook. "
            "Open it in a spreadsheet and save it again."
        ) from error
    return sheets


def _with_rounding_shown(
    grid: pl.DataFrame, book: fastexcel.ExcelReader, name: str
) -> pl.DataFrame:
    """A number cell holds 15 digits. Written out in full, a longer id would pass for exact."""
    long = [column.name for column in grid if column.str.contains(_PAST_15_DIGITS).any()]
    if not long:
        return grid
    # Read as yes or no, a number has a value and a text has none.
    numbers = book.load_sheet(name, header_row=None, dtypes="boolean").to_polars()
    return grid.with_columns(
        pl.when(pl.col(column).str.contains(_PAST_15_DIGITS) & numbers[column].is_not_null())
        .then(pl.col(column).str.replace(r"^(\d)(\d*?)0*$", "${1}.${2}0e+") + _exponent(column))
        .otherwise(pl.col(column))
        for column in long
    )


def _exponent(column: str) -> pl.Expr:
    return (pl.col(column).str.len_bytes() - 1).cast(pl.String)
