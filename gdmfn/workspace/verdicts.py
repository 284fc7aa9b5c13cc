"""The user's own verdicts. They belong to an article's text, so they outlive datasets and runs."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import polars as pl

from gdmfn.data.dataset import Dataset, text_key
from gdmfn.errors import UserError
from gdmfn.files import patiently
from gdmfn.workspace.catalog import Workspace

_COLUMNS = ("key", "verdict", "note", "time", "id", "url", "article")
_SCHEMA = pl.Schema({"number": pl.Int64, **dict.fromkeys(_COLUMNS, pl.String)})
_LONGEST_VERDICT, _LONGEST_NOTE, _OPENING = 60, 10_000, 300


class DamagedVerdicts(UserError):
    """The file is no longer a database of verdicts."""


class Verdicts:
    """Every verdict ever recorded. An article's latest counts, and undoing it restores the last."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.root / "verdicts.sqlite"

    def record(self, dataset: Dataset, row: int, verdict: str, note: str = "") -> None:
        verdict = " ".join(verdict.split())
        if not 0 < len(verdict) <= _LONGEST_VERDICT or len(note) > _LONGEST_NOTE:
            raise UserError(
                f"A verdict needs a class of 1 to {_LONGEST_VERDICT} characters, and its note may "
                f"have {_LONGEST_NOTE:,}."
            )
        verdict = {name.casefold(): name for name in self.classes()}.get(
            verdict.casefold(), verdict
        )
        now = datetime.now(UTC).isoformat(timespec="seconds")
        about = *dataset.articles["id", "url"].row(row), (dataset.texts[row] or "")[:_OPENING]
        with self._opened() as database:
            values = _keys(dataset)[row], verdict, note.strip(), now, *about
            database.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def undo(self, dataset: Dataset, row: int) -> None:
        numbers = self._matched(dataset, self.everything()).filter(row=row)["number"]
        with self._opened() as database:
            database.executemany("DELETE FROM verdicts WHERE rowid = ?", zip(numbers))

    def everything(self) -> pl.DataFrame:
        """The verdicts that count, oldest first, also of articles that are no longer stored."""
        rows = []
        if self._path.exists():
            with self._opened() as database:
                rows = database.execute("SELECT rowid, * FROM verdicts ORDER BY rowid").fetchall()
        table = pl.DataFrame(rows, _SCHEMA, orient="row")
        return table.unique(["key", "id", "url"], keep="last", maintain_order=True)

    def damage(self) -> str | None:
        try:
            self.everything()
        except DamagedVerdicts as error:
            return str(error)
        return None

    def set_aside(self) -> Path:
        """Start afresh, and keep the damaged file for whoever can recover it."""
        kept = self._path.with_stem(f"verdicts-damaged-{datetime.now(UTC):%Y%m%d-%H%M%S}")
        return patiently(lambda: self._path.rename(kept))

    def classes(self) -> list[str]:
        return self._readable()["verdict"].unique(maintain_order=True).to_list()

    def on(self, dataset: Dataset) -> pl.DataFrame:
        """`row`, `verdict`, `note` and `time` of the dataset's articles that have one."""
        return self._matched(dataset, self._readable()).select("row", "verdict", "note", "time")

    def _readable(self) -> pl.DataFrame:
        """For what only shows verdicts beside other things, which a damaged file must not stop."""
        try:
            return self.everything()
        except DamagedVerdicts as error:
            logging.getLogger("gdmfn").warning(error)
            return pl.DataFrame(schema=_SCHEMA)

    def _matched(self, dataset: Dataset, known: pl.DataFrame) -> pl.DataFrame:
        """Only where articles share a text do their ids or addresses have to match too."""
        if known.is_empty():
            return known.with_row_index("row")
        articles = dataset.articles.select("id", "url", _keys(dataset)).with_row_index("row")
        pairs = articles.with_columns(
            alone=pl.col("key").is_unique(), own_url=pl.col("url").is_unique()
        ).join(known, "key")
        by_url = (pl.col("url") == pl.col("url_right")) & pl.col("own_url")
        same = (pl.col("id") == pl.col("id_right")) | by_url
        latest = pairs.filter(pl.col("alone") | same).sort("row", "number")
        return latest.unique("row", keep="last", maintain_order=True)

    def table(self, dataset: Dataset | None = None) -> pl.DataFrame:
        """For export: those of one dataset, under its ids, or else all."""
        if dataset is None:
            return self.everything().select("id", "verdict", "note", "time", "url", "article")
        found = self._matched(dataset, self.everything())
        ids, texts = dataset.articles["id"], dataset.texts.str.head(_OPENING).alias("article")
        return found.select(ids[found["row"]], "verdict", "note", "time", texts[found["row"]])

    def as_labels(self, dataset: Dataset) -> Dataset:
        """The same articles, labelled by the verdicts alone."""
        if (found := self._matched(dataset, self.everything())).is_empty():
            raise UserError("None of this dataset's articles has a verdict yet. Record some first.")
        labels = pl.Series([None] * len(dataset), dtype=pl.String)
        labels.scatter(found["row"], found["verdict"])
        marked = (dataset.look_out_for or "").casefold()
        return replace(
            dataset,
            articles=dataset.articles.with_columns(label=labels),
            look_out_for=next((one for one in found["verdict"] if one.casefold() == marked), None),
            notes=("The labels are verdicts that were recorded here.",),
            test_articles=0,
        )

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute(f"CREATE TABLE IF NOT EXISTS verdicts ({', '.join(_COLUMNS)})")
                yield database
        except sqlite3.OperationalError as error:
            raise UserError(
                f"The verdicts in {self._path} cannot be used ({error}). Check the free space and "
                "the permissions."
            ) from error
        except sqlite3.DatabaseError as error:
            raise DamagedVerdicts(
                f"The verdicts in {self._path} are damaged and cannot be used. Restore the file "
                "from a backup, or move it away to start afresh."
            ) from error


@lru_cache(maxsize=2)
def _keys(dataset: Dataset) -> pl.Series:
    """Ids may be mere row numbers, so an article is known by its words, or else by its posts."""
    first = dataset.posts.group_by(id="article_id").agg(pl.col("user_id", "time").min())
    wordless = pl.concat_str("id", "user_id", "time", separator="\n", ignore_nulls=True)
    words = text_key(pl.lit(dataset.texts)).replace("", None)
    articles = dataset.articles.join(first, "id", "left", maintain_order="left")
    identities = articles.select(words.fill_null(wordless)).to_series()
    return pl.Series("key", [hashlib.sha256(one.encode()).hexdigest() for one in identities])
