"""Corpora as one table of examples, each in the training, validation or test part for good."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from gdmfn.data.dataset import text_key
from gdmfn.data.sources import list_files
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress
from gdmfn.tetrathlon.corpora import CORPORA
from gdmfn.tetrathlon.questions import QUESTIONS, prepare

VALIDATION_EXAMPLES = 320


@dataclass(frozen=True)
class Library:
    """A folder with a subfolder or archive for each corpus. `fetch` fills it from the sources."""

    folder: Path
    fetch: bool = False

    def examples(self, names: Iterable[str], progress: Progress = SILENT) -> pl.DataFrame:
        """Columns: `corpus`, `task`, `text`, `answer` (an index into the question's) and `part`."""
        table = pl.concat(self._corpus(name, progress) for name in names)
        # A text that is held out anywhere is trained on nowhere, and tested only once.
        rank = pl.col("part").replace_strict({"test": 0, "validation": 1, "train": 2})
        wording = text_key(pl.col("text"))
        return table.filter(rank == rank.min().over(wording)).filter(
            pl.struct("corpus", wording).is_first_distinct()
        )

    def _corpus(self, name: str, progress: Progress) -> pl.DataFrame:
        corpus = CORPORA[name]
        files = list_files(self._paths(name, progress), SILENT)
        progress.report(f"Reading {name}")
        try:
            rows = corpus.read({file.path.name: file for file in files})
            answers = QUESTIONS[corpus.task].answers
            records = [(prepare(text), answers.index(answer), unit) for text, answer, unit in rows]
        except (KeyError, ValueError, pl.exceptions.PolarsError) as error:
            raise UserError(
                f"The corpus {name} in {self.folder} is incomplete or damaged ({error}). "
                "Copy it again, or remove it and leave out --corpora to fetch it."
            ) from error
        table = pl.DataFrame(records, ["text", "answer", "unit"], orient="row")
        table = table.filter(pl.col("text") != "")
        return table.select(
            corpus=pl.lit(name),
            task=pl.lit(corpus.task),
            text="text",
            answer="answer",
            part=_parts(table["unit"], corpus.test_share),
        )

    def _paths(self, name: str, progress: Progress) -> list[Path]:
        if not self.fetch:
            if found := [*self.folder.glob(name), *self.folder.glob(f"{name}.*")]:
                return found
            raise UserError(
                f"{self.folder} has no folder or archive named {name}. Add it, or leave out "
                "--corpora to fetch the corpora from their sources."
            )
        import pooch

        progress.report(f"Fetching {name}")
        pooch.get_logger().setLevel("ERROR")
        paths = []
        for url in CORPORA[name].urls:
            try:
                paths.append(pooch.retrieve(url, None, url.rpartition("/")[2], self.folder / name))
            except OSError as error:
                raise UserError(
                    f"The corpus {name} could not be fetched from {url}. Try again online, or "
                    "give --corpora a folder that holds a copy."
                ) from error
        return list(map(Path, paths))


def _parts(units: pl.Series, test_share: float) -> pl.Series:
    """Units go to test, then validation, then training, in an order that their hashes fix."""
    order = pl.Series([hashlib.sha256(unit.encode()).hexdigest() for unit in units])
    before, published = order.rank("min") - 1, units == "test"
    tested = published | (before < test_share * len(units))
    earlier = order.set(tested, None).rank("min") - 1
    validating = earlier < min(VALIDATION_EXAMPLES, int((~tested).sum()) / 4)
    rest = pl.when(validating).then(pl.lit("validation")).otherwise(pl.lit("train"))
    return pl.select(pl.when(tested).then(pl.lit("test")).otherwise(rest)).to_series()
