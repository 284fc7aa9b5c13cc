"""Finding a table's header among its first rows: under title rows, or nowhere."""

import re
from collections.abc import Sequence
from statistics import mean, median_high
from typing import NamedTuple

import polars as pl

from gdmfn.data.class_names import names_a_class
from gdmfn.data.columns.names import ROLES, column_name, is_known
from gdmfn.data.sheets.sheet import Sheet

OPENING_ROWS = 60
_HEADER_WITHIN_ROWS = 20
_FIGURE = re.compile(r"[-+.,:/ %]*\d[-+\d.,:/ %TZ]*|https?://.*", re.DOTALL)
_PROSE = re.compile(r".{81,}|(\S+\s+){7,}\S+", re.DOTALL)
_WORDS = {"title", "text"}
Rows = Sequence[Sequence[str]]


class Heading(NamedTuple):
    title_rows: int
    has_header: bool
    known_names: int = 0

    @property
    def rows(self) -> int:
        """How many rows stand above the data."""
        return self.title_rows + self.has_header


def find_header(rows: Rows) -> Heading:
    """`rows` are the table's first, without the blank ones."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    usual = median_high(map(len, filled)) if rows else 0
    first = next((at for at, cells in enumerate(filled) if len(cells) > usual / 2), 0)
    scores = {}
    for at, cells in enumerate(filled[:_HEADER_WITHIN_ROWS]):
        names = {column_name(cell) for cell in cells if is_known(cell)}
        # A known name elsewhere is likelier a title, or a cell that happens to say 'article'.
        data = [*filter(_is_data, cells)]
        if data and not ("id" in names and _is_numbering(data)):
            fits = len(names & {*ROLES}) > 1 or (at == first and (len(names) > 1 or names & _WORDS))
        else:
            after_a_title = names & _WORDS and len(filled[0]) == 1
            fits = len(names) > 1 or at == first or after_a_title
        if names and fits:
            scores[at] = len(names), bool(names & _WORDS), at == first
    if scores:
        best = max(scores, key=scores.__getitem__)
        return Heading(best, True, scores[best][0])
    if rows and _stands_out(rows[first], rows[first + 1 :]):
        return Heading(first, True)
    titled = all(len(cells) == 1 and not _PROSE.fullmatch(cells[0]) for cells in filled[:first])
    return Heading(first if titled and usual > 2 else 0, False)


def sheet_of_grid(grid: pl.DataFrame) -> Sheet:
    """From cells of text, among which the header is yet to be found."""
    grid = without_blank_rows(grid)
    opening = grid.head(OPENING_ROWS).fill_null("").rows()
    heading = find_header(opening)
    header = opening[heading.title_rows] if heading.has_header else None
    return Sheet.of(grid[heading.rows :], header, heading.title_rows)


def without_blank_rows(grid: pl.DataFrame) -> pl.DataFrame:
    filled = pl.Series([False]).extend_constant(False, grid.height)[1:]
    for column in grid:
        if (filled := filled | column.str.contains(r"\S").fill_null(False)).all():
            return grid
    return grid.filter(filled)


def _is_data(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell) or _PROSE.fullmatch(cell))


def _is_numbering(cells: list[str]) -> bool:
    """A data frame's columns without names are saved as 0, 1, 2 and so on."""
    return cells == [*map(str, range(len(cells)))]


def _stands_out(row: Sequence[str], below: Rows) -> bool:
    """Whether a row of unknown words is unlike the rows under it."""
    cells = [cell.strip() for cell in row]
    if len(cells) > 1 and _is_numbering([*filter(None, cells)]):
        return True
    columns = [
        (cell, column)
        for at, cell in enumerate(cells)
        if cell and (column := [*filter(None, (one[at].strip() for one in below if at < len(one)))])
    ]
    if any(map(_FIGURE.fullmatch, cells)) or any(cell in column for cell, column in columns):
        return False
    if any(all(map(_FIGURE.fullmatch, column)) for _, column in columns):
        return True
    return not any(map(_is_data, cells)) and (
        not below
        or any(
            mean(map(_is_data, column)) > 0.8
            or min(map(len, column)) > 2 * len(cell)
            or (all(map(names_a_class, column)) and not names_a_class(cell))
            or len({*column}) <= len(column) / 4
            for cell, column in columns
        )
    )
