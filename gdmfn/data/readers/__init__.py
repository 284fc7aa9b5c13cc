"""One reader a format.

A reader has `recognises(file)`, true of a file that marks its format; `uses(file)`, true of every
file that belongs to the format; and `read(files, progress)`. What none of them knows is read as
tables, or else as text files.
"""

import gc
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from gdmfn.data.archives import ARCHIVE_NAME
from gdmfn.data.cautions import cautions
from gdmfn.data.columns.choices import Choices
from gdmfn.data.dataset import Dataset
from gdmfn.data.labels import relabel
from gdmfn.data.readers import (
    fakenewsnet,
    pheme,
    tables,
    text_files,
    twarc,
    twitter15,
    weibo,
    zeeschuimer,
)
from gdmfn.data.sheets import table_files
from gdmfn.data.sources import SourceFile, list_files
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress

# These come before tables, because published archives hold stray ones.
READERS = (pheme, twitter15, weibo, fakenewsnet, twarc, zeeschuimer)


def read_dataset(
    paths: Sequence[Path],
    progress: Progress = SILENT,
    within: str | None = None,
    columns: Choices | None = None,
    labels: Choices | None = None,
    look_out_for: str | None = None,
) -> Dataset:
    """Read files, folders or archives as one dataset, with the first reader that knows them.

    With `within`, only what lies in a folder of that name is read. `columns` corrects the guess of
    a table's columns; `labels` and `look_out_for` are as for `relabel`.
    """
    if not paths:
        raise UserError("Name at least one file, folder or archive.")
    listing, reading = progress.split([2, 1])
    names = ", ".join(path.name for path in paths)
    with ExitStack() as closing:
        # Reading makes millions of objects and no cycles, and the collector would visit them all.
        if gc.isenabled():
            gc.disable()
            closing.callback(gc.enable)
        files = list_files(paths, listing, closing)
        if within and not (files := [file for file in files if within in file.path.parent.parts]):
            raise UserError(
                f"{names} has no folder named {within}. Unpack it and import what it has."
            )
        dataset, used = _read(files, names, reading, columns or {})
    dataset = relabel(dataset, labels or {}, look_out_for)
    unread = _unread_note({*files} - {*used})
    return replace(dataset, notes=(*dataset.notes, *cautions(dataset), *unread))


def reader_of(files: list[SourceFile]) -> ModuleType | None:
    return next((reader for reader in READERS if any(map(reader.recognises, files))), None)


def _read(
    files: list[SourceFile], names: str, progress: Progress, columns: Choices
) -> tuple[Dataset, list[SourceFile]]:
    reader = reader_of(files)
    if not reader and (used := table_files(files)):
        try:
            return tables.read(used, progress, columns), used
        except tables.NoArticles:
            # Folders of text files often come with an index or a description.
            if columns or sum(map(text_files.recognises, files)) <= len(used):
                raise
    if not reader and not any(map(text_files.recognises, files)):
        inner = [file.path for file in files if file.is_packed and ARCHIVE_NAME.search(file.suffix)]
        if inner:
            raise UserError(
                f"{inner[0]} is not opened, as it is an archive inside a folder or another "
                "archive. Import it by itself."
            )
        raise UserError(
            f"{names}: not a format that GDMFN knows. Use a table (CSV, TSV, Excel, JSON, JSON "
            "Lines or Parquet), text files in a folder a class, a twarc or Zeeschuimer export, "
            "PHEME, Twitter15/16, Weibo or FakeNewsNet, as it is or in a zip or tar archive."
        )
    if columns:
        raise UserError(f"{names} is not read as a table, so it has no columns to choose.")
    reader = reader or text_files
    return reader.read(files, progress), [*filter(reader.uses, files)]


def _unread_note(files: set[SourceFile]) -> tuple[str, ...]:
    paths = sorted(file.path for file in files if file.path.stem.lower() != "readme")
    return (f"Files that were not read, such as {paths[0].name}: {len(paths):,}.",) if paths else ()
