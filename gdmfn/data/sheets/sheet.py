"""A table as it stands in a file, before any column has a role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

# Can be chosen in place of a header: the class that the table's name spells, or else that name.
FILE_NAME = "(file name)"
ROLES_OF_A_NAME = ("label", "group", "source")
_SAMPLE_ROWS = 1000


def unnamed(number: int | str) -> str:
    return f"column {number}"


def numbered(columns: Sequence[tuple[str, pl.Series]]) -> tuple[pl.DataFrame, list[str]]:
    """A table and, apart, its headers, which may repeat."""
    table = pl.DataFrame({str(at): column for at, (_, column) in enumerate(columns)})
    return table, [header for header, _ in columns]


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pl.DataFrame
    written: dict[str, str]  # each column's name, which is unique → its header in the file
    rows: int  # in the file, of which `table` may be a sample
    has_header: bool = True
    title_rows: int = 0
    part: str = ""  # the worksheet's name, or the key of a list in JSON
    name: str = ""
    stem: str = ""
    named_class: str | None = None
    incidental: bool = False  # it came with others, in a workbook, folder or archive

    @classmethod
    def of(cls, table: pl.DataFrame, header: Sequence[str] | None, title_rows: int = 0) -> "Sheet":
        """Name the columns by `header`. One with neither a name nor a value is no column."""
        columns: dict[str, pl.Series] = {}
        written = {}
        cells = [cell.strip() for cell in header] if header else [""] * table.width
        for number, (cell, column) in enumerate(zip(cells, table, strict=True), start=1):
            if cell or column.dtype != pl.String or (column.str.strip_chars() != "").any():
                name = cell or unnamed(number)
                # Polars would take '*' and '^…$' for patterns.
                while name == "*" or name in columns or (name[0], name[-1]) == ("^", "$"):
                    name += f" ({unnamed(number)})"
                columns[name], written[name] = column, cell
        return cls(pl.DataFrame(columns), written, table.height, header is not None, title_rows)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows, and others from all over, since files are often sorted by label."""
        if self.table.height <= 2 * _SAMPLE_ROWS:
            return self.table
        rest = self.table[_SAMPLE_ROWS:]
        spread = rest.gather_every(-(-rest.height // _SAMPLE_ROWS))
        return pl.concat([self.table.head(_SAMPLE_ROWS), spread])

    def column(self, header: str, rows: pl.DataFrame) -> pl.Series:
        if header in rows:
            return rows[header]
        return pl.repeat(self.named_class or self.stem, rows.height, eager=True)
