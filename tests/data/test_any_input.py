"""Whatever is in a file, the result is a sound dataset or a message.

For a longer search, set GDMFN_FUZZ_ROUNDS.
"""

import os
from contextlib import contextmanager
from datetime import time
from decimal import Decimal
from random import Random

import polars as pl
import pytest

from gdmfn import UserError
from gdmfn.data.columns.names import ROLES
from gdmfn.data.readers import READERS, read_dataset
from tests.data.files import TEXTS, write_csv, write_lines, write_workbook
from tests.data.samples import WORDS, WRITERS, spoilt
from tests.invented import write

ROUNDS = int(os.environ.get("GDMFN_FUZZ_ROUNDS", 20))


def test_every_reader_has_a_sample():
    assert {reader.__name__.rpartition(".")[2] for reader in READERS} <= {*WRITERS}


def check_sound(dataset):
    assert dataset.articles["id"].n_unique() == len(dataset) > 0
    assert (dataset.post_articles >= 0).all()
    # Pages turn cells into Python's values, and the store writes the notes as UTF-8.
    assert all(len(table.rows()) == len(table) for table in (dataset.articles, dataset.posts))
    assert all(note.encode() for note in dataset.notes)


@contextmanager
def dataset_or_message(seed):
    try:
        yield
    except UserError as error:
        assert str(error).encode().endswith(b"."), seed


@pytest.mark.parametrize("kind", WRITERS)
def test_spoilt_input_gives_a_dataset_or_a_message(tmp_path, kind):
    (folder := tmp_path / "set").mkdir()
    WRITERS[kind](folder)
    files = {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
    paths = [*files] if len(files) == 1 else [folder]
    check_sound(read_dataset(paths))
    for seed in range(ROUNDS):
        rng = Random(f"{kind} {seed}")
        changed = rng.choices([*files], k=rng.choice([1, 1, 2, 4]))
        for path in changed:
            write(path, spoilt(path.read_bytes(), rng))
        with dataset_or_message(seed):
            check_sound(read_dataset(paths))
        for path in changed:
            write(path, files[path])


CELLS = [WORDS, TEXTS, ["1", "2", ""], ["fake", "real"], ["http://a.example/1", "['x']", "?", ""]]
CELLS += [["2001-04-01", "13/01/2001", "986126400", "Sun Apr 01 10:00:00 +0000 +99999"]]
TYPED_CELLS = [
    pl.Series([0, 1, 2**63 - 1, -(2**63), None]).cast(kind, strict=False)
    for kind in (pl.Int64, pl.UInt8, pl.Int128, pl.Boolean, pl.Duration, pl.Time, pl.Datetime("ns"))
]
TYPED_CELLS += [pl.Series([0, 2**62]).cast(pl.Datetime("ms", "Asia/Tokyo"))]
TYPED_CELLS += [pl.Series([0, 2**31 - 1]).cast(pl.Date), pl.Series(TEXTS, dtype=pl.Enum(TEXTS))]
TYPED_CELLS += map(pl.Series, ([1.0, 1e300, float("nan")], [Decimal("1.5")], [time(1)], [None]))
TYPED_CELLS += map(pl.Series, ([b"\xff"], [[1], []], [["a", None]], [{"id": 1, "": "a"}]))


def arbitrary_table(path, rng):
    names = ["text", "id", "article_id", "user_id", "url"] * 6 + [*ROLES, *ROLES, *WORDS]
    header, height = rng.choices(names, k=rng.randint(1, 6)), rng.choice([0, 1, 3, 6, 6])
    columns = [rng.choices(rng.choice(CELLS), k=height) for _ in header]
    rows = [*zip(*columns, strict=True)]
    if path.suffix == ".jsonl":
        return write_lines(path, [dict(zip(header, row, strict=True)) for row in rows])
    if path.suffix == ".csv":
        return write_csv(path, [header, *rows], rng.choice(",;\t"))
    if path.suffix == ".xlsx":
        return write_workbook(path, One=[header, *rows])
    for at in rng.choices(range(len(header)), k=2):
        cells = rng.choice(TYPED_CELLS)
        columns[at] = cells.gather(rng.choices(range(len(cells)), k=height))
    pl.DataFrame(dict(zip(header, columns, strict=True))).write_parquet(path)
    return path


def read_arbitrary_tables(folder, suffix, seed):
    rng = Random(f"{suffix} {seed}")
    stems = rng.sample(["a", "fake", "real", "posts"], rng.choice([1, 1, 2]))
    paths = [arbitrary_table(folder / f"{stem}.{suffix}", rng) for stem in stems]
    chosen = {rng.choice(ROLES): rng.choice(["", "1", "2"]) for _ in range(rng.randrange(2))}
    with dataset_or_message(seed):
        check_sound(read_dataset(paths, columns=chosen))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_any_cells_under_any_headers_give_a_dataset_or_a_message(tmp_path, suffix):
    for seed in range(ROUNDS):
        read_arbitrary_tables(tmp_path, suffix, seed)
