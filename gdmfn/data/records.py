"""JSON files that hold posts or articles."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from gdmfn.data import limits
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jl")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_RECORDS = re.compile(r"\s*\[?\s*\{")
_DECODER = json.JSONDecoder(
    # Data frames turn whole numbers into decimals, but user 2.0 is still user 2.
    parse_float=lambda number: number.removesuffix(".0"),
    parse_constant=lambda _: None,
    strict=False,
)


@contextmanager
def json_of(file: SourceFile, expected: str) -> Iterator[Any]:
    """The file's value. If the block finds it to be of another shape, the file is refused."""
    content = file.read()
    with shaped_as(file.path, expected):
        text = content.decode(json.detect_encoding(content), "surrogatepass")
        yield _DECODER.decode(_within_limits(file, text))


@contextmanager
def shaped_as(path: PurePosixPath, expected: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except RecursionError as error:
        raise UserError(f"{path.name} is nested too deeply. Save it as a table.") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise UserError(
            f"{path} is damaged: it is not {expected} in JSON. "
            "Remove it or download the dataset again."
        ) from error


def json_values(file: SourceFile) -> list[Any]:
    """The one value of a JSON file, or all the values of JSON Lines. Call it in `shaped_as`."""
    try:
        return [*_values(file)]
    except json.JSONDecodeError as error:
        raise UserError(
            f"Line {error.lineno} of {file.path.name} is not valid JSON, at character "
            f"{error.colno}. The file may be cut short: correct that line, or export it again."
        ) from error


def json_records(file: SourceFile) -> list[Any]:
    """The values of JSON Lines, or the members of a list."""
    return [
        one
        for value in json_values(file)
        for one in (value if isinstance(value, list) else [value])
    ]


def first_record(file: SourceFile, marks: Sequence[str]) -> dict[str, Any]:
    """The first of `json_records`, if the file has one of these keys near its start."""
    if file.suffix in JSON_SUFFIXES:
        content = file.read()
        opening = content[: 2**20].decode(json.detect_encoding(content), "ignore")
        if _RECORDS.match(opening) and any(f'"{mark}"' in opening for mark in marks):
            with suppress(ValueError, RecursionError):
                text = _within_limits(file, file.text())
                return _DECODER.raw_decode(text, text.index("{"))[0]
    return {}


def text_table(rows: Sequence[Sequence[object]], names: Iterable[str]) -> pl.DataFrame:
    return pl.DataFrame(
        {name: text_column([row[at] for row in rows]) for at, name in enumerate(names)}
    )


def text_column(cells: Sequence[object]) -> pl.Series:
    """Every value as text, since copies differ in whether they quote their numbers."""
    if {*map(type, cells)} <= {str, type(None)}:
        with suppress(UnicodeError):
            return pl.Series(cells, dtype=pl.String)
    # A post that was cut short can end in half an emoji, which UTF-8 cannot hold.
    encoded = [None if cell is None else str(cell).encode(errors="ignore") for cell in cells]
    return pl.Series(encoded, dtype=pl.Binary).cast(pl.String)


def _within_limits(file: SourceFile, text: str) -> str:
    """Parsed, an empty list takes twenty times its length, so the marks are counted first."""
    name = file.path.name
    if len(text) > limits.MAX_ROWS:
        limits.check_count(name, sum(map(text.count, "[{")), limits.MAX_ROWS, "records and lists")
    if len(text) > limits.MAX_CELLS:
        limits.check_count(name, text.count(","), limits.MAX_CELLS, "values")
    return text


def _values(file: SourceFile) -> Iterator[Any]:
    text, at = _within_limits(file, file.text()), 0
    if len(text) > 2 * limits.MAX_ROWS and text[: 2**10].lstrip()[:1] not in ("[", "{"):
        limits.check_count(file.path.name, text.count("\n"), limits.MAX_ROWS, "rows")
    while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
        value, at = _DECODER.raw_decode(text, gap.end())
        yield value
