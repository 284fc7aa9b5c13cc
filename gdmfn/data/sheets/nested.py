"""Tables in JSON and JSON Lines, however they are wrapped. Nested keys are joined by dots."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from gdmfn.data import limits
from gdmfn.data.columns.names import is_known
from gdmfn.data.records import text_column
from gdmfn.data.sheets.header import sheet_of_grid
from gdmfn.data.sheets.sheet import Sheet, numbered
from gdmfn.errors import UserError

_CONTAINERS = {"articles", "data", "docs", "entries", "hits", "items", "news", "records"}
_CONTAINERS |= {"results", "rows", "stories", "claims", "statuses"}
# More keys than this are data, such as counts of words, and deeper ones are seldom of use.
_MOST_INNER_KEYS, _MOST_LEVELS = 200, 5
Record = dict[str, Any]


class Origin(NamedTuple):
    name: str
    size: int


def is_record(value: Any) -> bool:
    """Whether this is one article or post, rather than a wrapper around a list of them."""
    if not isinstance(value, dict) or _as_table(value):
        return False
    lists = [key for key, rows in _lists(value) if isinstance(rows[0], dict)]
    has_words = any(
        isinstance(cell, str) and (is_known(key, ("title", "text")) or cell.count(" ") >= 4)
        for key, cell in _scalars(value)
    )
    if has_words:
        return not any(key.rpartition(".")[2] in _CONTAINERS for key in lists)
    return not any(_lists(value))


def json_sheets(values: Sequence[Any], file: Origin) -> list[Sheet]:
    """`values` is what the file holds: one value, or one a line."""
    if len(values) == 1 and isinstance(values[0], list) and any(map(_is_page, values[0][:1])):
        values = values[0]
    if len(values) > 1 and not _is_page(values[0]):
        return [sheet_of_rows(values, file)]
    parts: dict[str, list[Any]] = {}
    for value in values:
        for key, rows in _tables(value):
            parts.setdefault(key, []).extend(rows)
    limits.check_count(file.name, len(parts), limits.MAX_TABLES, "tables")
    return [replace(sheet_of_rows(rows, file), part=_whole(key)) for key, rows in parts.items()]


def sheet_of_rows(rows: Sequence[Any], file: Origin) -> Sheet:
    limits.check_shape(file.name, len(rows), 1, file.size)
    if all(isinstance(row, list) for row in rows):
        limits.check_shape(file.name, len(rows), max(map(len, rows)), file.size)
        cells = [dict(enumerate(row)) for row in rows]
        return sheet_of_grid(_table(cells, file)[0])
    table, keys = _table([row if isinstance(row, dict) else {"text": row} for row in rows], file)
    return Sheet.of(table, keys if any(isinstance(row, dict) for row in rows) else None)


def _is_page(value: Any) -> bool:
    """One of several answers from a service, each with a list of records."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(row, dict) for row in value)
    return isinstance(value, dict) and not is_record(value) and _has_lists_of_records(value)


def _has_lists_of_records(value: Record) -> bool:
    return any(
        isinstance(rows[0], dict) and key.rpartition(".")[2] in _CONTAINERS | {"children", "posts"}
        for key, rows in _lists(value)
    )


def _tables(value: Any) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield from [("", value)] if value else []
    elif is_record(value):
        yield "", [value]
    elif isinstance(value, dict):
        yield from [("", rows)] if (rows := _as_table(value)) else _lists(value)


def _as_table(value: Record) -> list[Any]:
    """The rows of a table that is stored by columns, by ids, or as `columns` and `data`."""
    members = [*value.values()]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    by_columns = any(is_known(key, ("title", "text", "label")) for key in value)
    if by_columns and all(isinstance(one, list) and len(one) == len(members[0]) for one in members):
        if not any(isinstance(one[0], dict) for one in members if one):
            return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    elif members and all(isinstance(one, dict) and one for one in members):
        if by_columns and all(one.keys() == members[0].keys() for one in members):
            return [{name: value[name][row] for name in value} for row in members[0]]
        if len(members) > 1 and all(one.keys() & members[0].keys() for one in members):
            return [{"id": key} | one for key, one in value.items()]
    return []


def _lists(value: Record, above: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, member in value.items():
        if isinstance(member, list) and member:
            yield above + key, member
        elif isinstance(member, dict):
            rows = _as_table(member)
            yield from [(above + key, rows)] if rows else _lists(member, f"{above}{key}.")


def _scalars(value: Record) -> Iterator[tuple[str, Any]]:
    for key, member in value.items():
        if isinstance(member, dict):
            yield from _scalars(member)
        elif not isinstance(member, list):
            yield key, member


def _table(records: Sequence[dict[Any, Any]], file: Origin) -> tuple[pl.DataFrame, list[str]]:
    if len(keys := _keys(records)) > limits.MAX_COLUMNS:
        raise UserError(
            f"{file.name} has more than {limits.MAX_COLUMNS:,} different keys. Save it as a list "
            "of records that have the same keys."
        )
    limits.check_shape(file.name, len(records), len(keys), file.size)
    columns = []
    for name, cells in _columns(records, keys, ()):
        columns.append((_whole(name), text_column(cells)))
        limits.check_shape(file.name, len(records), len(columns), file.size)
    return numbered(columns)


def _whole(key: str) -> str:
    """Without any half of an emoji, which JSON can spell but a table cannot hold."""
    return key.encode(errors="ignore").decode()


def _keys(records: Sequence[dict[Any, Any]]) -> list[Any]:
    return [*dict.fromkeys(chain.from_iterable(records))]


def _columns(
    records: Sequence[dict[Any, Any]], keys: list[Any], above: tuple[str, ...]
) -> Iterator[tuple[str, list[Any]]]:
    for key in keys:
        path, cells = (*above, str(key)), [record.get(key) for record in records]
        kinds = {*map(type, cells)}
        if list in kinds:
            cells = [_from_list(cell) if isinstance(cell, list) else cell for cell in cells]
            kinds = {*map(type, cells)}
        if dict not in kinds:
            yield ".".join(path), cells
            continue
        inner = [cell if isinstance(cell, dict) else {} for cell in cells]
        opened = len(inner_keys := _keys(inner)) <= _MOST_INNER_KEYS and len(path) < _MOST_LEVELS
        if kinds - {dict, type(None)} or not opened:
            yield ".".join(path), [None if isinstance(cell, dict) else cell for cell in cells]
        if opened:
            yield from _columns(inner, inner_keys, path)


def _from_list(items: list[Any]) -> Any:
    """Paragraphs become one text, and so do the members of a list of records, key by key."""
    if items and all(isinstance(item, dict) for item in items):
        by_key: dict[str, list[Any]] = {}
        for key, member in chain.from_iterable(map(dict.items, items)):
            by_key.setdefault(key, []).append(member)
        return by_key
    cells = [_from_list(item) if isinstance(item, list) else item for item in items]
    return "\n".join(str(c) for c in cells if c is not None and not isinstance(c, dict)) or None
