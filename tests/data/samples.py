"""A small, sound input for every reader and every table format, and ways to spoil one."""

import bz2
import gzip
import io
import json
import lzma
import re
import shutil
import zipfile
from datetime import datetime
from html import escape

import polars as pl

from tests.data.files import RECORDS, ROWS, write_csv, write_lines, write_workbook
from tests.data.published import write_fakenewsnet, write_weibo
from tests.invented import write, write_pheme, write_twitter15

HEADER = ["id", "content", "verdict", "published", "shares", "url"]
TABLE = [
    [number, *row, f"2001-04-1{number} 10:00:00", 7 * number, f"http://owl.example/{number}"]
    for number, row in enumerate(ROWS)
]
POSTS = [
    ["article_id", "user_id", "time", "verified"],
    *([n % 3, n % 2, 10**9, 1] for n in range(5)),
]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def ods(rows, repeats=1):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="{}">'
    cell = cell.format(repeats) + "<text:p>{}</text:p></table:table-cell>"
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{{}}</table:table-row>'
    body = "".join(row.format("".join(cell.format(escape(str(c))) for c in one)) for one in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:body><table:table table:name="One">{body}</table:table>'
            "</office:body>",
        }
    )


def _twarc(folder):
    first = {"id": "1", "text": "Otters &amp; owls", "author_id": "a", "created_at": "2001-04-01"}
    again = first | {"id": "2", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    user = {"id": "a", "username": "owl", "public_metrics": {"following_count": 3}}
    page = {"data": [again, first | {"id": "3"}], "includes": {"tweets": [first], "users": [user]}}
    write_lines(folder / "a.jsonl", [page, first | {"__twarc": {}, "author": user}])


def _zeeschuimer(folder):
    user = {"user_results": {"result": {"rest_id": "a", "legacy": {"followers_count": 7}}}}
    first = {"rest_id": "1", "legacy": {"full_text": "Otters", "retweet_count": 2}, "core": user}
    again = {"rest_id": "2", "legacy": {"retweeted_status_result": {"result": first}}}
    lines = [{"source_platform": "x.com", "data": one} for one in (first, again)]
    write_lines(folder / "a.ndjson", lines)


def _text_files(folder):
    for number, (text, label) in enumerate(ROWS):
        write(folder / label / f"{number}.txt", text)
        write(folder / f"{label}_titles" / f"{number}.txt", f"No. {number}")


def _with_posts(folder):
    write_csv(folder / "a.csv", [HEADER, *TABLE])
    write_csv(folder / "posts.csv", POSTS)


def _parquet(folder):
    table = pl.DataFrame(TABLE, HEADER, orient="row").with_columns(
        pl.col("verdict").cast(pl.Categorical),
        published=datetime(2001, 4, 1),
        about=pl.struct(title=pl.col("content").str.split(" "), counts=pl.concat_list("shares")),
    )
    table.write_parquet(folder / "a.parquet", compression="uncompressed")


def _packed(packing):
    def pack(folder):
        _with_posts(folder / "set")
        shutil.make_archive(folder / "a", packing, folder / "set")
        shutil.rmtree(folder / "set")

    return pack


def _compressed(suffix, compress):
    lines = "\n".join(map(json.dumps, RECORDS)).encode()
    return lambda folder: write(folder / f"a.jsonl.{suffix}", compress(lines))


_NESTED = [dict(zip(HEADER, row, strict=True)) | {"by": {"tags": [{"k": "v"}]}} for row in TABLE]
_LINKS = [["url", "username", "text", "date"], *([r[5], "@owl", r[1], r[3]] for r in TABLE * 2)]
WRITERS = {
    "pheme": write_pheme,
    "twitter15": write_twitter15,
    "weibo": write_weibo,
    "fakenewsnet": write_fakenewsnet,
    "twarc": _twarc,
    "zeeschuimer": _zeeschuimer,
    "text_files": _text_files,
    "csv": _with_posts,
    "tsv": lambda folder: write_csv(folder / "a.tsv", TABLE, "\t"),
    "txt": lambda folder: write_csv(folder / "a.txt", _LINKS, ";"),
    "json": lambda folder: write(folder / "a.json", json.dumps({"items": _NESTED, "p": POSTS})),
    "json_files": lambda folder: [write_lines(folder / f"{r['id']}.json", [r]) for r in _NESTED],
    "jsonl": lambda folder: write_lines(folder / "a.jsonl", _NESTED),
    "parquet": _parquet,
    "xlsx": lambda folder: write_workbook(folder / "a.xlsx", One=[HEADER, *TABLE], Posts=POSTS),
    "ods": lambda folder: write(folder / "a.ods", ods([HEADER, *TABLE])),
    "gz": _compressed("gz", lambda content: gzip.compress(content, mtime=0)),
    "bz2": _compressed("bz2", bz2.compress),
    "xz": _compressed("xz", lzma.compress),
    **{packing: _packed(packing) for packing in ("zip", "tar", "gztar")},
}

WORDS = ["", " ", "0", "-1", "1e999", "9" * 30, "NaN", "null", "*", "^.*$", "\0", "\r", "\n", '"']
WORDS += ["text", "id", "label", "user_id", "article_id", "url", "file", "row", "time", "columns"]
WORDS += ["data", "(file name)", "column 1", "\\ud83e", "é", "٣", "²", "ß", "{}", "\t", ",", "ROOT"]
WORDS += ["0000-00-00", "+99999-01-01", "31/12/99", "2001-04-01 23:59:60", "9.06E+17", "[[1]]"]
_VALUES = [None, True, 0, -1.5, 10**30, [], {}, [[]], [None], [{}], {"": {}}, "\ud83e", *WORDS]


def spoilt(content, rng):
    """One random change: to the bytes, to a word, to a line, or to a value or a part inside."""
    start = rng.randrange(len(content) + 1)
    match rng.randrange(10):
        case 0:
            return content[:start]
        case 1:
            return rng.randbytes(rng.randrange(40))
        case 2 | 3:
            return content[:start] + rng.randbytes(1) + content[start + 1 :]
        case 4:
            lines = content.splitlines(keepends=True)
            return b"".join(rng.choices(lines, k=len(lines)))
        case 5 | 6 | 7 if (changed := _spoilt_inside(content, rng)) is not None:
            return changed
    start, end = rng.choice([(0, 0), *(w.span() for w in re.finditer(rb"[\w:.-]+", content))])
    return content[:start] + rng.choice(WORDS).encode() + content[end:]


def _spoilt_inside(content, rng):
    try:
        values = [*map(json.loads, [content] if b"\n " in content else content.splitlines())]
        return "\n".join(json.dumps(_spoilt_value(one, rng)) for one in values).encode()
    except ValueError:
        pass
    try:
        members = unzipped(content)
    except Exception:  # no zip, or one that is spoilt already
        return None
    names = [name for name in members if re.search("sheet|trings|content|csv|book", name)]
    return zipped(members | {n: spoilt(members[n], rng) for n in rng.sample(names, bool(names))})


def _spoilt_value(value, rng):
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return rng.choice(_VALUES)
    key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
    if isinstance(value, dict) and rng.random() < 0.2:
        value[rng.choice([*WORDS, "\ud83e"])] = value.pop(key)
    else:
        value[key] = _spoilt_value(value[key], rng)
    return value
