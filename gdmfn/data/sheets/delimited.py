"""CSV and TSV text as a table of strings, wherever the header is and whatever separates cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from statistics import mode

import numpy as np
import polars as pl

from gdmfn.data import limits
from gdmfn.data.sheets.header import OPENING_ROWS, find_header, without_blank_rows
from gdmfn.data.sheets.sheet import Sheet
from gdmfn.errors import UserError

_SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_OPENING_LINES, _OPENING_BYTES = 1000, 10**7
_CELLS_AT_A_TIME = 250_000
_BLOCK_BYTES = 2**18

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str] | None
    width: int
    title_rows: int
    lines_above: int  # of the first row of data
    known_names: int
    evenness: float  # the share of rows that have `width` cells

    @property
    def is_even(self) -> bool:
        return self.width > 1 and self.evenness >= 0.8


def read_delimited(content: bytes, file: str) -> Sheet:
    """`content` is UTF-8."""
    if _has_overlong_line(content):
        raise limits.overlong(file, "line")
    opening = _opening(content)
    layout = _best_layout(opening)
    body = content[sum(map(len, opening[: layout.lines_above])) :]
    # Blank and short rows take as much memory as full ones.
    limits.check_shape(file, _most_rows(body, layout.width), layout.width, len(body))
    table = _read_regular(body, layout)
    if table is None:
        table = _read_by_rows(body, layout, file)
    return Sheet.of(without_blank_rows(table), layout.header, layout.title_rows)


def is_table(content: bytes) -> bool:
    """Whether a .txt file holds columns rather than prose."""
    if _has_overlong_line(content):
        return False
    layout = _best_layout(_opening(content))
    return layout.is_even and (layout.known_names > 1 or layout.separator == "\t")


def _has_overlong_line(content: bytes) -> bool:
    start = 0
    while (end := start + limits.MAX_CELL_BYTES + 1) <= len(content):
        start = content.rfind(b"\n", start, end) + 1 or content.rfind(b"\r", start, end) + 1
        if not start:
            return True
    return False


def _most_rows(body: bytes, width: int) -> int:
    """The line breaks; if those are too many, only the ones outside quotes."""
    codes, mark = np.frombuffer(body, np.uint8), ord("\n" if b"\n" in body else "\r")
    blocks = [codes[at : at + _BLOCK_BYTES] for at in range(0, len(codes), _BLOCK_BYTES)]
    lines = sum(int(np.count_nonzero(block == mark)) for block in blocks)
    if lines <= limits.most_rows(width, len(body)):
        return lines
    rows = quotes = 0
    for block in blocks:
        places = np.flatnonzero(block == ord('"'))
        before = quotes + np.searchsorted(places, np.flatnonzero(block == mark))
        rows, quotes = rows + int((before % 2 == 0).sum()), quotes + len(places)
    return rows


def _opening(content: bytes) -> list[bytes]:
    lines = islice(_LINE.finditer(content), _OPENING_LINES)
    return [line[0] for line in takewhile(lambda line: line.start() < _OPENING_BYTES, lines)]


def _best_layout(opening: list[bytes]) -> _Layout:
    lines = [line.decode() for line in opening]
    return max(
        (_layout(lines, separator) for separator in _SEPARATORS),
        key=lambda one: (one.known_names, one.is_even, one.evenness, one.separator == ","),
    )


def _layout(lines: list[str], separator: str) -> _Layout:
    tabs = {line.count("\t") for line in lines if line.strip()}
    plain = separator == "\t" and len(tabs) == 1 and tabs != {0}
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
    )
    # One cell past the limit is enough to show that a row is too wide.
    cut = (row[: limits.MAX_COLUMNS + 1] for row in reader)
    filled = ((row, reader.line_num) for row in cut if any(map(str.strip, row)))
    opening = [*islice(filled, OPENING_ROWS)] or [([""], 0)]
    rows = [[*map(_unquoted, row)] if plain else row for row, _ in opening]
    heading = find_header(rows)
    header = rows[heading.title_rows] if heading.has_header else None
    widths = [*map(len, rows[heading.title_rows :])]
    width = len(header) if header else mode(widths)
    above = opening[heading.rows - 1][1] if heading.rows else 0
    evenness = widths.count(width) / len(widths)
    return _Layout(
        separator, header, width, heading.title_rows, above, heading.known_names, evenness
    )


def _schema(layout: _Layout) -> dict[str, type[pl.String]]:
    return {str(index): pl.String for index in range(layout.width)}


def _read_regular(body: bytes, layout: _Layout) -> pl.DataFrame | None:
    """Several times faster, but Polars drops stray quotes, so it gets only files without any."""
    if _is_regular(body, layout.separator):
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(
                body, has_header=False, separator=layout.separator, schema=_schema(layout)
            )
    return None


def _is_regular(body: bytes, separator: str) -> bool:
    """Quotes stand only around whole cells or doubled, and no line ends in a bare return."""
    codes = np.frombuffer(body, np.uint8)
    quotes = _places(codes, '"')
    may_be_beside = np.isin(np.arange(256), [*f'"\r\n{separator}'.encode()])
    # At either end of the file, clipping makes a quote its own neighbour.
    neighbours = codes.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]), mode="clip")
    if len(quotes) % 2 or not may_be_beside[neighbours].all():
        return False
    returns = _places(codes, "\r") if b"\r" in body else quotes[:0]
    bare = returns[codes.take(returns + 1, mode="clip") != ord("\n")]
    if not (np.searchsorted(quotes, bare) % 2).all():
        return False
    # Between tabs, quotes that open on one line and close on another may both be stray.
    breaks = _places(codes, "\n") if separator == "\t" else quotes[:0]
    return not (np.searchsorted(quotes, breaks) % 2).any()


def _places(codes: np.ndarray, character: str) -> np.ndarray:
    """In blocks that stay in the processor's cache."""
    starts = range(0, len(codes) + 1, _BLOCK_BYTES)
    blocks = (at + np.flatnonzero(codes[at : at + _BLOCK_BYTES] == ord(character)) for at in starts)
    return np.concatenate([*blocks])


def _read_by_rows(body: bytes, layout: _Layout, file: str) -> pl.DataFrame:
    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")

    a_row_a_line = layout.separator == "\t" and all(
        line.count("\t") == layout.width - 1 for line in lines() if line.strip()
    )
    a_row_a_line &= layout.width > 1
    rows = _tab_rows(lines()) if a_row_a_line else _rows(lines(), layout, file)
    schema = _schema(layout)
    parts = [pl.DataFrame(schema=schema)]
    while part := list(islice(rows, _CELLS_AT_A_TIME // layout.width)):
        limits.check_shape(file, sum(map(len, parts)) + len(part), layout.width, len(body))
        parts.append(pl.DataFrame(dict(zip(schema, zip(*part, strict=True), strict=True)), schema))
    return pl.concat(parts)


def _tab_rows(lines: Iterator[str]) -> Iterator[list[str]]:
    """Tab-separated files are seldom quoted, so a stray quotation mark is just part of the text."""
    for line in filter(str.strip, lines):
        yield [*map(_unquoted, line.rstrip("\r\n").split("\t"))]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _rows(lines: Iterator[str], layout: _Layout, file: str) -> Iterator[list[str]]:
    separator, width = layout.separator, layout.width
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = layout.lines_above + 1
    try:
        for row in reader:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise UserError(
                        f"Line {line} of {file} has {len(row)} cells, but the table has {width} "
                        f"columns. Put double quotes around any text that contains {separator!r}."
                    )
                row = (row + [""] * width)[:width]
            yield row
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"Line {line} of {file} has a quotation mark that does not close its cell. Put the "
            "whole cell in quotes and double the quotes inside it, or save it from a spreadsheet."
        ) from error
