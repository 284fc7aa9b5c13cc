"""How much an import may hold. A limit is checked as early as the format allows."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

import polars as pl

from gdmfn.errors import UserError

MAX_BYTES = 8 * 10**9
MAX_FILE_BYTES = 2 * 10**9
MAX_FILES = 500_000
MAX_FOLDER_DEPTH = 32
MAX_PATH_LENGTH = 1000
MAX_TABLES = 10_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000
MAX_CELL_BYTES = 10**7
# A small file may grow to a fixed size, and a larger one only in proportion. PHEME grows 15-fold.
FREE_BYTES, MAX_EXPANSION = 10**8, 200
FREE_CELLS, MAX_CELLS_A_BYTE = 10_000_000, 10


class TooLarge(UserError):
    def __init__(self, name: str, excess: str, remedy: str = "Import a part of it.") -> None:
        super().__init__(f"{name} is too large: {excess}. {remedy}")


def check_count(name: str, count: int, most: int, things: str) -> None:
    if count > most:
        raise TooLarge(name, f"it has more than {most:,} {things}")


def check_files(name: str, count: int) -> None:
    check_count(name, count, MAX_FILES, "files and folders")


def check_total_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(name, f"an import may hold {MAX_BYTES / 1e9:g} GB unpacked")


def file_too_large(name: str) -> TooLarge:
    excess = f"one file may hold {MAX_FILE_BYTES / 1e9:g} GB unpacked"
    return TooLarge(name, excess, "Split it into smaller files.")


def check_expansion(name: str, size: int, packed: int) -> None:
    check_total_size(name, size)
    if size > max(FREE_BYTES, MAX_EXPANSION * packed):
        excess = f"it unpacks to more than {MAX_EXPANSION} times its size"
        raise TooLarge(name, excess, "If you trust it, unpack it or save it as CSV.")


def check_path(path: PurePosixPath) -> None:
    """`path` starts with the name of the folder or archive that was imported."""
    parts = path.parts
    if len(parts) - 2 > MAX_FOLDER_DEPTH or sum(map(len, parts)) > MAX_PATH_LENGTH:
        raise UserError(
            f"{parts[0]} is nested too deeply: the limits are {MAX_FOLDER_DEPTH} folders and "
            f"{MAX_PATH_LENGTH:,} characters a path. Move its files up, or shorten their names."
        )


def most_rows(columns: int, size: int) -> int:
    """Of a table with so many columns, in a file of `size` bytes."""
    return min(MAX_ROWS, _most_cells(size) // max(columns, 1))


def check_shape(name: str, rows: int, columns: int, size: int) -> None:
    check_count(name, columns, MAX_COLUMNS, "columns")
    check_count(name, rows, MAX_ROWS, "rows")
    check_cell_count(name, rows * columns, size)


def check_cell_count(name: str, cells: int, size: int) -> None:
    if cells > (most := _most_cells(size)):
        excess = f"it has more than {most:,} cells, empty ones included"
        raise TooLarge(name, excess, "Remove unused rows and columns, or import a part of it.")


@dataclass
class Tally:
    """The tables that came of `size` bytes. Many small ones must not add up to a huge one."""

    size: int
    cells: int = 0
    text_bytes: int = 0

    def add(self, name: str, columns: Iterable[pl.Series]) -> None:
        for column in columns:
            self.cells += len(column)
            if column.dtype == pl.String:
                # Copies of one text share their memory at first, but not once they are worked on.
                lengths = column.str.len_bytes().cast(pl.Int64)
                self.text_bytes += int(lengths.sum())
                if (lengths > MAX_CELL_BYTES).any():
                    raise overlong(name, "cell")
        check_cell_count(name, self.cells, self.size)
        check_expansion(name, self.text_bytes, self.size)


def overlong(name: str, part: str) -> TooLarge:
    excess = f"it has a {part} of more than {MAX_CELL_BYTES / 1e6:g} MB"
    return TooLarge(name, excess, f"Shorten or remove that {part}.")


def _most_cells(size: int) -> int:
    return min(MAX_CELLS, max(FREE_CELLS, MAX_CELLS_A_BYTE * size))
