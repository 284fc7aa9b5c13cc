"""Excel and OpenDocument workbooks as grids of text. No formula or macro is ever run."""

import io
import zipfile
from contextlib import suppress

import fastexcel
import polars as pl

from gdmfn.data import limits
from gdmfn.data.worker import Table
from gdmfn.errors import UserError

_PAST_15_DIGITS = r"^\d{16,}$"


def decode_workbook(file: str, content: bytes) -> list[Table]:
    """A table a worksheet, without columns if it is hidden or empty."""
    # An .xls is no zip, and damage is for the decoder to find.
    with suppress(zipfile.BadZipFile, NotImplementedError, UnicodeError):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        limits.check_expansion(file, sum(member.file_size for member in members), len(content))
    try:
        book = fastexcel.read_excel(content)
        limits.check_count(file, len(book.sheet_names), limits.MAX_TABLES, "sheets")
        tables = [_worksheet(book, name, file, len(content)) for name in book.sheet_names]
    except fastexcel.FastExcelError as error:
        raise UserError(
            f"{file} is damaged, locked with a password or not a workbook. "
            "Open it in a spreadsheet and save it again."
        ) from error
    limits.Tally(len(content)).add(file, (column for table in tables for column in table.columns))
    return tables


def _worksheet(book: fastexcel.ExcelReader, name: str, file: str, size: int) -> Table:
    worksheet = book.load_sheet(name, header_row=None, dtypes="string")
    about = {"name": name, "visible": worksheet.visible == "visible"}
    if not (about["visible"] and worksheet.height):
        return Table(about, [])
    limits.check_shape(file, worksheet.height, worksheet.width, size)
    grid = _with_rounding_shown(worksheet.to_polars(), book, name)
    # Excel writes a carriage return inside a cell as this code.
    grid = grid.with_columns(pl.all().str.replace_all("_x000D_", "\r", literal=True))
    return Table(about, grid.get_columns())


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
