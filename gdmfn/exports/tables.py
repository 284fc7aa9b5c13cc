"""Tables for use outside the app."""

from collections.abc import Callable
from io import BytesIO

import polars as pl

from gdmfn.errors import UserError

_MOST_EXCEL_ROWS, _LONGEST_EXCEL_CELL = 1_048_575, 32_767


def csv_bytes(table: pl.DataFrame, separator: str = ",") -> bytes:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    headers = pl.DataFrame([table.columns], orient="row")
    return "".join(
        part.with_columns(_guarded(pl.col(pl.String))).write_csv(
            separator=separator, include_header=False
        )
        for part in (headers, table)
    ).encode()


def _guarded(text: pl.Expr) -> pl.Expr:
    formula = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~text.str.contains(r"^[+-]?\d+(\.\d+)?$")
    return pl.when(~formula).then(text).otherwise("'" + text)


def excel_bytes(table: pl.DataFrame) -> bytes:
    """Text cells are stored as text, so that no long id is rounded and no formula runs."""
    from xlsxwriter import Workbook

    lengths = table.select(pl.col(pl.String).str.len_chars().max().fill_null(0)).rows()
    if table.height > _MOST_EXCEL_ROWS or any(max(row) > _LONGEST_EXCEL_CELL for row in lengths):
        raise UserError("This table has more rows, or a longer cell, than Excel holds. Use CSV.")
    with Workbook(file := BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        for place, row in enumerate([table.columns, *table.rows()]):
            sheet.write_row(place, 0, row)
        sheet.set_column(0, table.width - 1, 20)
        sheet.freeze_panes(1, 0)
    return file.getvalue()


def _parquet_bytes(table: pl.DataFrame) -> bytes:
    table.write_parquet(file := BytesIO())
    return file.getvalue()


TABLE_FORMATS: dict[str, Callable[[pl.DataFrame], bytes]] = {
    ".csv": csv_bytes,
    ".tsv": lambda table: csv_bytes(table, "\t"),
    ".xlsx": excel_bytes,
    ".parquet": _parquet_bytes,
    ".json": lambda table: table.write_json().encode(),
    ".jsonl": lambda table: table.write_ndjson().encode(),
}
