"""CSV and TSV text as a table of strings, wherever the header is and whatever separates cells."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

import polars as pl

from gdmfn.errors import UserError

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_HEADER_WITHIN_LINES = 20
_ROWS_AT_A_TIME = 50_000

csv.field_size_limit(2**31 - 1)


def column_name(header: str) -> str:
    """'Article ID' and 'articleId' both mean 'article_id'."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", header.strip())
    return re.sub(r"[\s_-]+", "_", spaced).lower()


def read_delimited(text: str, file: str, known: Collection[str]) -> tuple[list[str], pl.DataFrame]:
    """The header's cells and the rows below it. The header is the line richest in `known` names."""
    lines = io.StringIO(text, newline="")
    opening = list(islice(lines, _HEADER_WITHIN_LINES))
    candidates = [
        (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), above, separator)
        for above, line in enumerate(opening)
        for separator in _SEPARATORS
    ]
    header, above, separator = max(
        candidates,
        key=lambda c: (len({column_name(cell) for cell in c[0]} & {*known}), -c[1], len(c[0])),
    )
    body = lines.seek(sum(map(len, opening[: above + 1])))
    a_row_a_line = separator == "\t" and all(
        line.count("\t") == len(header) - 1 for line in lines if line.strip()
    )
    lines.seek(body)
    rows = (
        _tab_rows(lines) if a_row_a_line else _rows(lines, separator, len(header), file, above + 1)
    )
    schema = {str(index): pl.String for index in range(len(header))}
    parts = [pl.DataFrame(schema=schema)]
    while part := list(islice(rows, _ROWS_AT_A_TIME)):
        parts.append(pl.DataFrame(dict(zip(schema, zip(*part, strict=True), strict=True)), schema))
    return header, pl.concat(parts)


def _tab_rows(lines: Iterator[str]) -> Iterator[list[str]]:
    """Tab-separated files are seldom quoted, so a stray quotation mark is just part of the text."""
    for line in filter(str.strip, lines):
        cells = line.rstrip("\r\n").split("\t")
        yield [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _rows(
    lines: Iterator[str], separator: str, width: int, file: str, above: int
) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise UserError(
                        f"Line {line} of {file} has {len(row)} cells, but the header has {width}. "
                        f"Put double quotes around any text that contains {separator!r}."
                    )
                row = (row + [""] * width)[:width]
            if any(map(str.strip, row)):
                yield row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"Line {line} of {file} has a quotation mark that does not close its cell. Put the "
            "whole cell in quotes and double the quotes inside it, or save it from a spreadsheet."
        ) from error
