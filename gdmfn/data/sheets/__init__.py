"""The tables in a set of files, whatever their format."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from gdmfn.data import limits
from gdmfn.data.class_names import classes_named
from gdmfn.data.records import JSON_SUFFIXES, json_values, shaped_as
from gdmfn.data.sheets.binary import read_parquet, read_workbook
from gdmfn.data.sheets.delimited import is_table, read_delimited
from gdmfn.data.sheets.nested import Origin, is_record, json_sheets, sheet_of_rows
from gdmfn.data.sheets.sheet import Sheet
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
    _check_tables(sum(file.suffix not in JSON_SUFFIXES for file in files))
    tally = limits.Tally(sum(file.size for file in files))
    for index, file in enumerate(files):
        progress.report(f"Reading {file.path.name}", index / len(files))
        if file.suffix not in JSON_SUFFIXES:
            sheets = _sheets(file, notes)
        else:
            with shaped_as(file.path, "a table"):
                values = json_values(file)
                if len(values) == 1 and len(files) > 1 and is_record(values[0]):
                    lone_records.setdefault(_class_folder(file), []).extend(values)
                    continue
                sheets = json_sheets(values, Origin(file.path.name, file.size))
        if not (sheets := [sheet for sheet in sheets if sheet.table.width]):
            raise UserError(f"{file.path.name} is empty. Choose a file that holds articles.")
        for sheet in sheets:
            tally.add(file.path.name, sheet.table)
            several = len(sheets) > 1
            part, incidental = sheet.part if several else "", several or file.is_packed
            found.append((file.path, replace(sheet, part=part, incidental=incidental)))
        _check_tables(len(found))
    for folder, records in lone_records.items():
        with shaped_as(folder, "a table"):
            sheet = sheet_of_rows(records, Origin(folder.name, tally.size))
        tally.add(folder.name, sheet.table)
        found.append((folder, replace(sheet, incidental=True)))
    return _named(found)


def _check_tables(count: int) -> None:
    limits.check_count("The import", count, limits.MAX_TABLES, "tables")


def _sheets(file: SourceFile, notes: list[str]) -> list[Sheet]:
    if file.suffix in _WORKBOOKS:
        return read_workbook(file, notes)
    if file.suffix == ".parquet":
        return [read_parquet(file)]
    return [read_delimited(file.utf8(), file.path.name)]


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
