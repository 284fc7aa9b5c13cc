"""Tables of numbers that were computed elsewhere for a dataset's articles: vectors or beliefs."""

import hashlib
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.data.dataset import positions
from gdmfn.data.sheets import read_sheets, table_files
from gdmfn.data.sources import list_files
from gdmfn.errors import UserError
from gdmfn.progress import SILENT

# What an export of folds or of predictions holds beside the numbers.
_NOT_NUMBERS = ("id", "fold", "role", "label")
# pandas saves its index too. In a file sorted by class, that is the label.
_ROW_NUMBERS = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|index|level_0")


@dataclass(frozen=True)
class ByArticle:
    """A table with an `id` for each row. It is `by_fold` if every fold has a row for every id."""

    name: str
    table: pl.DataFrame

    @classmethod
    def read(cls, path: Path) -> "ByArticle":
        path = _existing(path)
        if path.suffix.lower() == ".parquet":
            table = _with_lists_spread(path)
        else:
            table = _first_table(path)
        table = table.drop(name for name in table.columns if _ROW_NUMBERS.fullmatch(name))
        spelled = {name.lower(): name for name in table.columns if name.lower() in _NOT_NUMBERS}
        table = table.rename({name: low for low, name in spelled.items() if low not in table})
        if "id" not in table:
            raise UserError(
                f"{path.name} needs a column 'id' that holds the articles' ids, in a header whose "
                "other columns are named in words or numbered from 0."
            )
        # Our own CSV puts an apostrophe before what a spreadsheet would take for a formula.
        ids = pl.col("id").cast(pl.String).str.strip_chars().str.replace(r"^'([=+\-@])", "$1")
        table = table.with_columns(ids.str.normalize("NFC"))
        return cls(path.name, table.filter(pl.col("id").fill_null("") != ""))

    @property
    def by_fold(self) -> bool:
        if "fold" not in self.table:
            return False
        repeated = self.table["id"].is_duplicated().any()
        return repeated or ("role" in self.table and self.table["fold"].n_unique() == 1)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.table.columns if name.lower() not in _NOT_NUMBERS]

    def rows(self, ids: pl.Series) -> list[pl.DataFrame]:
        """Those articles' rows, in order: once, or for each fold."""
        if not self.by_fold:
            return [self._of(ids, self.table, "")]
        folds = self.numbers(self.table, ["fold"])[:, 0]
        if not np.array_equal(distinct := np.unique(folds), np.arange(len(distinct))):
            raise UserError(f"The folds in {self.name} must be numbered 0, 1, 2 and so on.")
        return [self._of(ids, self.table.filter(folds == k), f" in fold {k:.0f}") for k in distinct]

    def numbers(self, rows: pl.DataFrame, columns: list[str]) -> np.ndarray:
        as_typed = pl.col(pl.String).str.strip_chars().str.replace(",", ".", literal=True)
        values = rows[columns].with_columns(as_typed).cast(pl.Float32, strict=False).to_numpy()
        for row, column in np.argwhere(~np.isfinite(values))[:1].tolist():
            raise UserError(
                f"In {self.name}, '{columns[column]}' is not a number for the article "
                f"'{rows['id'][row]}'. Fill it in, or remove that column."
            )
        return values

    def _of(self, ids: pl.Series, table: pl.DataFrame, where: str) -> pl.DataFrame:
        if len(twice := table["id"].filter(table["id"].is_duplicated())):
            raise UserError(f"{self.name} has the id '{twice[0]}' twice{where}. Give it one row.")
        places = positions(ids.str.normalize("NFC"), table["id"])
        if len(missing := ids.filter(places < 0)):
            raise UserError(
                f"{self.name} lacks {len(missing):,} of the {len(ids):,} articles{where}, such as "
                f"'{missing[0]}'. It needs a row for every one."
            )
        return table[places]


def content_hash(path: Path) -> str:
    with _existing(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _existing(path: Path) -> Path:
    if not (path := path.expanduser()).is_file():
        raise UserError(f"There is no file {path}. Check the spelling of the path.")
    return path


def _first_table(path: Path) -> pl.DataFrame:
    """Without any first column that has no header, which is an index."""
    with ExitStack() as closing:
        if not (files := table_files(list_files([path], SILENT, closing))):
            raise UserError(f"{path.name} is not a table. Save it as CSV or Parquet, with ids.")
        sheet = read_sheets(files, SILENT, [])[0]
    return sheet.table.drop(name for name in sheet.table.columns[:1] if not sheet.written[name])


def _with_lists_spread(path: Path) -> pl.DataFrame:
    """A column that holds whole vectors becomes one for each of their places."""
    try:
        table = pl.read_parquet(path, glob=False)
        for name, kind in table.schema.items():
            if kind in (pl.List, pl.Array):
                vectors = table[name].cast(pl.List(pl.Float32))
                rows = vectors.list.to_array(len(vectors[0])).to_numpy()
                names = [f"{name} {place}" for place in range(rows.shape[1])]
                table = table.drop(name).hstack(pl.from_numpy(rows, names, orient="row"))
    except (pl.exceptions.PolarsError, TypeError, IndexError) as error:
        raise UserError(f"{path.name} is not Parquet with vectors of one length.") from error
    return table
