"""JSON files that hold posts or articles, as PHEME, Weibo and FakeNewsNet have them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError


@contextmanager
def json_of(file: SourceFile, expected: str) -> Iterator[Any]:
    """The file's value. If the block finds it to be of another shape, the file is refused."""
    content = file.read()
    try:
        # Data frames turn whole numbers into decimals, but user 2.0 is still user 2.
        yield json.loads(content, parse_float=lambda number: number.removesuffix(".0"))
    except UnicodeError as error:
        raise UserError(f"{file.path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UserError(
            f"{file.path} is damaged: it is not {expected} in JSON. "
            "Remove it or download the dataset again."
        ) from error


def text_table(rows: Sequence[Sequence[object]], names: Iterable[str]) -> pl.DataFrame:
    """Every value as text, since copies differ in whether they quote their numbers."""
    # A post that was cut short can end in half an emoji, which UTF-8 cannot hold.
    columns = {
        name: [None if row[at] is None else str(row[at]).encode(errors="ignore") for row in rows]
        for at, name in enumerate(names)
    }
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.Binary)).cast(pl.String)
