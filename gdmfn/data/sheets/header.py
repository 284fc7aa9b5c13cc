"""Finding a table's header among its first rows: under title rows, or nowhere."""

import re
from collections.abc import Sequence
from statistics import mean, median_high

import polars as pl

from gdmfn.data.class_names import names_a_class
from gdmfn.data.columns.names import column_name, is_known
from gdmfn.data.sheets.sheet import Sheet

OPENING_ROWS = 60
_HEADER_WITHIN_ROWS = 20
_DATA = re.compile(r"[-+\d.,:/ %T]*\d[-+\d.,:/ %TZ]*|https?://.*|.{81,}|(\S+\s+){7,}\S+", re.DOTALL)
Rows = Sequence[Sequence[str]]


def find_header(rows: Rows) -> tuple[int | None, int]:
    """Which of these rows, none of them blank, is the header, and how many known names it has."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    usual = median_high(map(len, filled)) if rows else 0
    first = next((at for at, cells in enumerate(filled) if len(cells) > usual / 2), 0)
    # One known name further down is likelier a cell that happens to say 'article'.
    scores = {
        at: score
        for at, cells in enumerate(filled[:_HEADER_WITHIN_ROWS])
        if (score := _known_names(cells, narrow=at < first)) > 1
        or (score and (at <= first or _is_own_name(cells, filled[first])))
    }
    if scores:
        best = max(scores, key=lambda at: (scores[at], at == first))
        return best, scores[best]
    return (first if rows and _stands_out(rows[first], rows[first + 1 :]) else None), 0


def sheet_of_grid(grid: pl.DataFrame) -> Sheet:
    """From cells of text, among which the header is yet to be found."""
    grid = without_blank_rows(grid)
    opening = grid.head(OPENING_ROWS).fill_null("").rows()
    at, _ = find_header(opening)
    return Sheet.of(grid, None) if at is None else Sheet.of(grid[at + 1 :], opening[at], at)


def without_blank_rows(grid: pl.DataFrame) -> pl.DataFrame:
    filled = pl.Series([False]).extend_constant(False, grid.height)[1:]
    for column in grid:
        if (filled := filled | column.str.contains(r"\S").fill_null(False)).all():
            return grid
    return grid.filter(filled)


def _known_names(cells: list[str], narrow: bool) -> int:
    names = {column_name(cell) for cell in cells if is_known(cell)}
    if len(names) > 1 or (len(cells) == 1 and names & {"title", "text"}):
        return len(names)
    is_data = any(map(_DATA.fullmatch, cells)) and not names & {"title", "text"}
    return 0 if narrow or is_data else len(names)


def _is_own_name(cells: list[str], first: list[str]) -> bool:
    """A lone 'text' under a title: both rows have one cell, so their widths tell nothing."""
    return len(first) == 1 and any(column_name(cell) in ("title", "text") for cell in cells)


def _stands_out(row: Sequence[str], below: Rows) -> bool:
    """Whether a row of unknown words is unlike the rows under it."""
    cells = [cell.strip() for cell in row]
    # A data frame without names is saved with its columns numbered from 0.
    if len(cells) > 1 and [*filter(None, cells)] == [*map(str, range(sum(map(bool, cells))))]:
        return True
    if any(map(_DATA.fullmatch, cells)):
        return False
    unlike = False
    for at, cell in enumerate(cells):
        column = [other[at].strip() for other in below if at < len(other) and other[at].strip()]
        if not cell or not column:
            continue
        if cell in column:
            return False
        unlike |= (
            mean(bool(_DATA.fullmatch(other)) for other in column) > 0.8
            or min(map(len, column)) > 2 * len(cell)
            or (all(map(names_a_class, column)) and not names_a_class(cell))
            or len({*column}) <= len(column) / 4
        )
    return unlike or not below
