"""Importing a 100 MB table, beside Polars reading it and writing it as Parquet.

    python -m benchmarks.import_speed

Each side runs in a fresh process, by turns. Times are the least processor time over the repeats,
without Python's start. Memory is the peak of the whole process.
"""

import argparse
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

WORDS_A_ROW = {"articles": 420, "tweets": 22}
FORMATS = ("csv", "parquet", "ndjson")


def invent_table(words_a_row: int, rows: int) -> pl.DataFrame:
    """Text with accents, commas, quotes and line breaks, under headers that must be guessed."""
    rng = np.random.default_rng(0)
    letters, marks = list("etaoinshrdlucmfwypé"), ["", ",", ".", '"', "\n"]
    vocabulary = pl.Series(
        "".join(rng.choice(letters, rng.integers(2, 9)))
        + rng.choice(marks, p=[0.87, 0.05, 0.05, 0.02, 0.01])
        for _ in range(30_000)
    )
    words = vocabulary.gather(rng.zipf(1.2, rows * words_a_row) % len(vocabulary))
    seconds = pl.Series(rng.integers(1_500_000_000, 1_700_000_000, rows))
    return pl.DataFrame(
        {
            "id": rng.permutation(rows) + 10**15,
            "content": words.reshape((rows, words_a_row)).arr.join(" "),
            "verdict": pl.Series(["fake", "real"]).gather(rng.integers(2, size=rows)),
            "date": (seconds * 10**6).cast(pl.Datetime("us")).dt.strftime("%Y-%m-%d %H:%M:%S"),
            "share_count": rng.integers(5000, size=rows),
        }
    )


def write_table(path: Path, words_a_row: int, size: float) -> int:
    """Write about `size` bytes, and return the number of rows."""
    rows = 5000
    for _ in range(2):
        table = invent_table(words_a_row, rows)
        getattr(table, f"write_{path.suffix[1:]}")(path)
        rows = int(rows * size / path.stat().st_size)
    return table.height


def measure(side: str, path: Path) -> tuple[float, int, int]:
    """Processor seconds, peak bytes and rows."""
    from gdmfn.jobs.tasks import ImportTask
    from gdmfn.progress import SILENT
    from gdmfn.workspace import store
    from gdmfn.workspace.catalog import Workspace

    import gdmfn.data.readers  # isort: skip  # noqa: F401

    with TemporaryDirectory() as home:
        began = sum(os.times()[:4])  # with that of any worker
        if side == "polars":
            table = getattr(pl, f"read_{path.suffix[1:]}")(path)
            table.write_parquet(Path(home) / "table.parquet")
        else:
            entry = ImportTask(paths=[path], name="table").run(Workspace(Path(home)), SILENT)
        seconds = sum(os.times()[:4]) - began
        peak = max(
            resource.getrusage(who).ru_maxrss
            for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        rows = len(table if side == "polars" else store.load_dataset(entry))
    return seconds, peak * (1 if sys.platform == "darwin" else 1024), rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    print("| Table | MB | Rows | Polars, s | GDMFN, s | Time ratio | Peak memory / size |")
    print("|---|---|---|---|---|---|---|")
    with fresh, TemporaryDirectory() as folder:
        for path in (Path(folder) / f"{n}.{f}" for f in options.formats for n in WORDS_A_ROW):
            wanted = options.megabytes * 1e6
            rows = fresh.submit(write_table, path, WORDS_A_ROW[path.stem], wanted).result()
            turns = ["polars", "gdmfn"] * options.repeats
            runs = np.array([fresh.submit(measure, side, path).result() for side in turns])
            if (runs[:, 2] != rows).any():
                sys.exit(f"{path.name} has {rows} rows, but these were read: {runs[:, 2]}.")
            theirs, ours, size = runs[::2, 0].min(), runs[1::2, 0].min(), path.stat().st_size
            print(
                f"| {path.name} | {size / 1e6:.0f} | {rows:,} | {theirs:.2f} | {ours:.2f} | "
                f"{ours / theirs:.1f} | {runs[1::2, 1].max() / size:.1f} |",
                flush=True,
            )
            path.unlink()


if __name__ == "__main__":
    main()
