"""One reader a format.

A reader has `recognises(file)`, true of a file that marks its format; `uses(file)`, true of every
file that belongs to the format; and `read(files, progress)`.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gdmfn.data.dataset import Dataset
from gdmfn.data.readers import fakenewsnet, pheme, tables, twitter15, weibo
from gdmfn.data.sources import SourceFile, list_files
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress

# Tables come last, because published archives hold stray ones.
READERS = (pheme, twitter15, weibo, fakenewsnet, tables)


def read_dataset(
    paths: Sequence[Path], progress: Progress = SILENT, within: str | None = None
) -> Dataset:
    """Read files, folders or archives as one dataset, with the first reader that knows them.

    With `within`, only what lies in a folder of that name is read.
    """
    if not paths:
        raise UserError("Name at least one file, folder or archive.")
    listing, reading = progress.split([2, 1])
    files = list_files(paths, listing)
    names = ", ".join(path.name for path in paths)
    if within and not (files := [file for file in files if within in file.path.parent.parts]):
        raise UserError(f"{names} has no folder named {within}. Unpack it and import what it has.")
    for reader in READERS:
        if any(map(reader.recognises, files)):
            dataset = reader.read(files, reading)
            others = [file for file in files if not reader.uses(file)]
            return replace(dataset, notes=dataset.notes + _unread_note(others))
    raise UserError(
        f"{names}: not a format that GDMFN knows. Use PHEME, Twitter15/16, Weibo, FakeNewsNet's "
        "first version, CheckThat! 2022, or a CSV or Parquet table with a 'title' or 'text' "
        "column, as it is or in a folder, zip or tar archive."
    )


def _unread_note(files: list[SourceFile]) -> tuple[str, ...]:
    names = [file.path.name for file in files if file.path.stem.lower() != "readme"]
    return (f"Files that were not read, such as {names[0]}: {len(names):,}.",) if names else ()
