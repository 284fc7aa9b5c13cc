"""Small files that would grow huge, false headers, and names that point elsewhere."""

import bz2
import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import zipfile
from contextlib import suppress

import polars as pl
import psutil
import pytest

import gdmfn
from gdmfn import UserError
from gdmfn.data import archives, limits
from gdmfn.data.preview import sample_sheets
from tests.data.files import ROWS, TEXTS, write_csv, write_far_cell
from tests.data.samples import ods, zipped
from tests.invented import write

TEN_MB = bytes(10**7)
LOAD_EACH = """
import sys
from pathlib import Path
from gdmfn.data.readers import UserError, read_dataset
for path in sys.argv[1:]:
    try:
        print(read_dataset([Path(path)]))
    except UserError as error:
        print(error)
"""


def tar_header(name, size=0, kind=tarfile.REGTYPE, link=""):
    header = tarfile.TarInfo(name)
    header.size, header.type, header.linkname = size, kind, link
    return header.tobuf(tarfile.GNU_FORMAT, "utf-8", "surrogateescape")


def tar_member(name, content):
    return tar_header(name, len(content)) + content + bytes(-len(content) % 512)


def claiming(size, archive):
    """A zip whose directory gives its last member this size."""
    archive = bytearray(archive)
    struct.pack_into("<I", archive, archive.rfind(b"PK\1\2") + 24, size)
    return bytes(archive)


def with_entries(count, archive):
    """A zip whose directory repeats its one entry, but declares only one."""
    start, end = archive.find(b"PK\1\2"), archive.find(b"PK\5\6")
    ending = bytearray(archive[end:])
    struct.pack_into("<I", ending, 12, (end - start) * count)
    return archive[:start] + archive[start:end] * count + ending


def parquet(rows, value):
    table = pl.select(text=pl.repeat(value, rows, dtype=pl.Categorical))
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


def bombs(folder):
    """Each file's name, its content, and what its refusal says."""
    squeezed, grows = bz2.compress(TEN_MB), "more than 200 times"
    long_header = bz2.compress(tar_header("a", 4 * 10**9, tarfile.XHDTYPE)) + squeezed * 400
    one = zipped({"a.csv": "text\na"})
    shares = {"News.txt": "a_Fake_1", "User.txt": "u", "BuzzFeedNewsUser.txt": "1 1 9999\n" * 10**5}
    wide = ",".join(["text", "label", *map("c{}".format, range(4000))])
    return [
        ("a.csv.bz2", squeezed * 1000, grows),
        ("a.tar.bz2", bz2.compress(tar_header("a.csv", 7 * 10**9)) + squeezed * 700, grows),
        ("header.tar.bz2", long_header, "damaged"),
        ("backwards.tar", tar_header("a") + tar_header("b", -512, b"Z") + bytes(2048), "damaged"),
        ("large.zip", claiming(2 * 10**9, one), grows),
        ("small.zip", claiming(9, zipped({"a.csv": TEN_MB}, zipfile.ZIP_BZIP2)), "damaged"),
        ("many.zip", with_entries(limits.MAX_FILES + 1, one), "500,000 files"),
        ("deep.zip", zipped({"a/" * 33 + "a.txt": "a"}), "32 folders"),
        ("nested.zip", zipped({"inner.zip": one}), "inner.zip is not opened"),
        ("large.xlsx", claiming(2 * 10**9, one), grows),
        ("far.xlsx", write_far_cell(folder / "far.xlsx").read_bytes(), "stray cells"),
        ("repeats.ods", ods([["word " * 2000]], repeats=3000), "1.0 GB of memory"),
        ("text.parquet", parquet(1500, "word " * 20_000), grows),
        ("rows.parquet", parquet(limits.FREE_CELLS + 1, "a"), "10,000,000 cells"),
        ("deep.json", "[" * 10**5 + "]" * 10**5, "nested too deeply"),
        ("lists.json.gz", gzip.compress(b"[" * 21 * 10**6, 1), "records and lists"),
        ("sparse.json", json.dumps([{n % 4000: 1} for n in range(10**5)]), "cells"),
        ("wide.csv", wide * 2, "5,000 columns"),
        ("ragged.csv", wide + "\na" * 10**6, "cells"),
        ("line.csv", b"a" * (10**7 + 1), "a line of more than 10 MB"),
        ("cell.jsonl", json.dumps({"text": "a" * (10**7 + 1)}), "a cell of more than 10 MB"),
        ("shares.zip", zipped(shares | {"a_Fake_1-Webpage.json": '{"text": "a"}'}), "rows"),
        ("pairs.zip", zipped({"label.txt": "a:1\n" * 10**5, "source_tweets.txt": "1\n" * 10**5}),
         "rows"),
    ]  # fmt: skip


def test_files_past_the_limits_are_refused_in_bounded_memory(tmp_path):
    cases = bombs(tmp_path)
    paths = [write(tmp_path / name, content) for name, content, _ in cases]
    process = psutil.Popen([sys.executable, "-c", LOAD_EACH, *paths], stdout=subprocess.PIPE)
    peak = 0
    with process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_info().rss for one in family))
                if peak > 2 * 10**9:
                    for one in family:
                        one.kill()
                process.wait(0.05)
        messages = process.stdout.read().decode().splitlines()
    assert 0 < peak < 2 * 10**9
    for (name, _, cause), message in zip(cases, messages, strict=True):
        assert cause in message, name


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", 50, "one file may"),
        ("MAX_TABLES", 1, "1 tables"),
        ("MAX_ROWS", 3, "3 rows"),
        ("MAX_CELLS", 10, "10 cells"),
    ],
)
def test_a_folder_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, cause):
    for name in "ab":
        write_csv(tmp_path / "set" / f"{name}.csv", [("text", "label"), *ROWS])
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=cause):
        gdmfn.load(tmp_path / "set")


def test_neither_a_large_file_beside_the_data_nor_line_breaks_in_cells_count(tmp_path, monkeypatch):
    write_csv(tmp_path / "set" / "a.csv", [("text", "label"), ("a\n" * 9, "fake")])
    write(tmp_path / "set" / "film.mp4", bytes(1000))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 500)
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    assert len(gdmfn.load(tmp_path / "set")) == 1


def test_a_tar_that_outgrows_memory_reads_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_BYTES_IN_MEMORY", 100)
    files = [tar_member(f"{n}.txt", text.encode()) for n, text in enumerate(TEXTS)]
    path = write(tmp_path / "a.tar", b"".join(files) + bytes(1024))
    assert gdmfn.load(path).texts.to_list() == TEXTS


@pytest.mark.parametrize("packing", ["zip", "tar"])
def test_names_in_an_archive_write_nothing_and_links_read_nothing(tmp_path, packing):
    private = write(tmp_path / "private.txt", "private")
    names = ["../../x/up.txt", f"{tmp_path}/absolute.txt", "..\\..\\x\\back.txt", "C:/NUL.txt"]
    if packing == "zip":
        content = zipped(dict.fromkeys(names, "a"))
    else:
        names.append("caf\udce9/latin.txt")
        links = [tar_header("l.txt", 0, kind, str(private)) for kind in (b"1", b"2")]
        content = b"".join(links + [tar_member(name, b"a") for name in names]) + bytes(1024)
    path = write(tmp_path / "one" / "two" / f"a.{packing}", content)
    before = {*tmp_path.rglob("*")}
    assert gdmfn.load(path).texts.to_list() == ["a"] * len(names)
    assert {*tmp_path.rglob("*")} == before


def test_a_refused_archive_is_closed_so_that_windows_can_delete_it(tmp_path):
    path = write(tmp_path / "a.zip", zipped({"a.csv": "id\n1"}))
    with pytest.raises(UserError) as refusal:
        gdmfn.load(path)
    assert refusal.traceback  # which keeps the readers' variables alive
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


@pytest.mark.parametrize("suffix", ["pkl", "parquet", "xlsx", "json", "zip"])
def test_a_pickle_is_never_run(tmp_path, suffix):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(UserError):
        gdmfn.load(write(tmp_path / f"a.{suffix}", pickle.dumps(MakesAFolder())))
    assert not (tmp_path / "made").exists()


def test_the_preview_gives_samples_and_nothing_for_a_file_past_the_limits(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("story", "verdict"), *ROWS * 1000])
    (sheet,) = sample_sheets([path])
    assert (sheet.name, sheet.rows, sheet.table.head(4).rows()) == ("a.csv", 4000, ROWS)
    assert sheet.table.height <= 2000
    assert sample_sheets([write_far_cell(tmp_path / "far.xlsx")]) == []
