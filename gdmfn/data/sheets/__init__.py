"""The tables in a set of files, whatever their format."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl

from gdmfn.data.class_names import classes_named
from gdmfn.data.records import JSON_SUFFIXES, json_values, shaped_as
from gdmfn.data.sheets.delimited import is_table, read_delimited
from gdmfn.data.sheets.nested import is_record, json_sheets, sheet_of_rows
from gdmfn.data.sheets.sheet import Sheet, numbered
from gdmfn.data.sheets.workbook import read_workbook
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FAMILIES = ((".csv", ".tsv", ".tab", ".parquet"), _WORKBOOKS, JSON_SUFFIXES)


def table_files(files: list[SourceFile]) -> list[SourceFile]:
    """Of a folder or an archive one family of formats is read: the others tend to be copies."""
    families: dict[str, tuple[str, ...]] = {}
    for family in _FAMILIES:
        for file in files:
            if file.suffix in family:
                families.setdefault(file.path.parts[0], family)
    return [
        file
        for file in files
        if file.suffix in families.get(file.path.parts[0], ())
        or (file.suffix == ".txt" and not file.is_packed and is_table(file.utf8()))
    ]


def read_sheets(files: list[SourceFile], progress: Progress, notes: list[str]) -> list[Sheet]:
    found: list[tuple[PurePosixPath, Sheet]] = []
    lone_records: dict[PurePosixPath, list[object]] = {}
    for index, file in enumerate(files):
        progress.report(f"Reading {file.path.name}", index / len(files))
        if file.suffix not in JSON_SUFFIXES:
            sheets = _sheets(file, notes)
        else:
            with shaped_as(file, "a table"):
                values = json_values(file)
                if len(values) == 1 and len(files) > 1 and is_record(values[0]):
                    lone_records.setdefault(_class_folder(file), []).extend(values)
                    continue
                sheets = json_sheets(values, file.path.name)
        if not (sheets := [sheet for sheet in sheets if sheet.table.width]):
            raise UserError(f"{file.path.name} is empty. Choose a file that holds articles.")
        for sheet in sheets:
            several = len(sheets) > 1
            part, incidental = sheet.part if several else "", several or file.is_packed
            found.append((file.path, replace(sheet, part=part, incidental=incidental)))
    for folder, records in lone_records.items():
        found.append((folder, replace(sheet_of_rows(records, folder.name), incidental=True)))
    return _named(found)


def _sheets(file: SourceFile, notes: list[str]) -> list[Sheet]:
    if file.suffix in _WORKBOOKS:
        return read_workbook(file, notes)
    if file.suffix != ".parquet":
        return [read_delimited(file.utf8(), file.path.name)]
    try:
        table = pl.read_parquet(file.read())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise UserError(f"{file.path.name} is damaged or is not Parquet. Save it again.") from error
    columns = [leaf for column in table for leaf in _leaves(column.name, column.alias(""))]
    return [Sheet.of(*numbered(columns))]


def _leaves(name: str, column: pl.Series) -> Iterator[tuple[str, pl.Series]]:
    """As in JSON, inner names are joined by dots, and paragraphs become one text."""
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _leaves(f"{name}.{field.name}", field.alias(""))
    else:
        yield name, column.list.join("\n") if column.dtype == pl.List(pl.String) else column


def _class_folder(file: SourceFile) -> PurePosixPath:
    """Files of one record each make a table for each folder that names a class, or one for all."""
    folders = [*file.path.parents][:-1] if file.is_packed else [PurePosixPath("the JSON files")]
    return next((one for one in folders if classes_named([[one.name]])[0]), folders[-1])


def _named(found: list[tuple[PurePosixPath, Sheet]]) -> list[Sheet]:
    copies = Counter(path.name for path in {path for path, _ in found})
    classes = classes_named([(*path.parent.parts, path.stem, sheet.part) for path, sheet in found])
    return [
        replace(
            sheet,
            name=(path.name if copies[path.name] == 1 else str(path))
            + (f" [{sheet.part}]" if sheet.part else ""),
            stem=sheet.part or path.stem,
            named_class=named_class,
        )
        for (path, sheet), named_class in zip(found, classes, strict=True)
    ]
