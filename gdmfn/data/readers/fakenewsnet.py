"""FakeNewsNet's first version (Shu et al. 2017): its PolitiFact half, its BuzzFeed half, or both.

<half>/{Fake,Real}NewsContent/<half>_{Fake,Real}_<n>-Webpage.json
<half>/News.txt, User.txt      an id a line
<half>/<half>NewsUser.txt      article<tab>user<tab>shares, by those files' lines, from 1
"""

import re
from pathlib import PurePosixPath

import polars as pl

from gdmfn.data import limits
from gdmfn.data.account import Account
from gdmfn.data.assemble import assemble
from gdmfn.data.cells import typed
from gdmfn.data.dataset import ARTICLE_COLUMNS, Dataset
from gdmfn.data.readers.lines import lines_of, matched
from gdmfn.data.records import json_of, text_table
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_ARTICLE_ID = r"\w+_(Fake|Real)_\d+"
_PAGE_NAME = re.compile(rf"({_ARTICLE_ID})-Webpage\.json")
_SHARE_FILES = ("PolitiFactNewsUser.txt", "BuzzFeedNewsUser.txt")
_SHARE = r"^(?<article>[0-9]{1,9})\s+(?<user>[0-9]{1,9})\s+(?<shares>[0-9]{1,4})$"
_FIELDS = ["id", "title", "text", "source", "url", "published"]
FilesByPath = dict[PurePosixPath, SourceFile]


def recognises(file: SourceFile) -> bool:
    return file.path.name in _SHARE_FILES or bool(_PAGE_NAME.fullmatch(file.path.name))


def uses(file: SourceFile) -> bool:
    return recognises(file) or file.path.name in ("News.txt", "User.txt")


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    progress.report("Reading articles")
    account = Account()
    pages = [
        _page(file, name[1]) for file in files if (name := _PAGE_NAME.fullmatch(file.path.name))
    ]
    if not pages:
        raise UserError(
            "FakeNewsNet's articles are missing. Import the whole folder, with FakeNewsContent "
            "and RealNewsContent."
        )
    articles = typed(text_table(pages, _FIELDS), ARTICLE_COLUMNS, "FakeNewsNet", account.notes)
    articles = articles.with_columns(
        label=pl.col("id").str.extract(_ARTICLE_ID).str.to_lowercase(),
    )
    if empty := articles.filter(pl.col("text").fill_null("").str.strip_chars() == "").height:
        account.notes.append(f"Articles whose text is empty: {empty:,}.")
    by_path = {file.path: file for file in files}
    halves = [_posts(file, by_path) for file in files if file.path.name in _SHARE_FILES]
    # The users' names are hashed, so they match no Twitter ids.
    return assemble(articles, pl.concat(halves) if halves else None, "fakenewsnet", account)


def _page(file: SourceFile, article_id: str) -> list[object]:
    with json_of(file, "a FakeNewsNet article") as page:
        date = page.get("publish_date")
        return [
            article_id,
            page.get("title"),
            page["text"],
            page.get("source"),
            page.get("url") or page.get("canonical_link"),
            date["$date"] if isinstance(date, dict) else date,
        ]


def _posts(file: SourceFile, files: FilesByPath) -> pl.DataFrame:
    """A post for every share. Each half numbers from 1, so its numbers are turned into ids."""
    rows = matched(lines_of([file]), _SHARE, "three numbers: article, user and shares")
    rows = rows.cast(dict.fromkeys(["article", "user", "shares"], pl.Int64))
    limits.check_shape(file.path.name, int(rows["shares"].sum()), 3, file.size)
    article_ids = _named(rows["article"], file, files, "News.txt", _ARTICLE_ID)
    user_ids = _named(rows["user"], file, files, "User.txt", r"\w+")
    return (
        rows.with_columns(article_id=article_ids, user_id=user_ids, share=pl.int_ranges("shares"))
        .filter(pl.col("shares") > 0)
        .explode("share")
        # With an id, a share that two copies both list is merged.
        .select("article_id", "user_id", id=pl.format("{}/{}/{}", "article_id", "user_id", "share"))
    )


def _named(
    numbers: pl.Series, shares: SourceFile, files: FilesByPath, name: str, pattern: str
) -> pl.Series:
    """The ids on these lines of the file `name`, which lies beside `shares`."""
    if not (beside := files.get(shares.path.with_name(name))):
        raise UserError(f"{shares.path.name} needs {name} beside it. Import their whole folder.")
    ids = matched(lines_of([beside]), f"^(?<id>{pattern})$", "one id")["id"]
    if len(wrong := numbers.filter(~numbers.is_between(1, len(ids)))):
        raise UserError(
            f"{shares.path.name} names {numbers.name} {wrong[0]}, but {name} lists numbers 1 to "
            f"{len(ids):,}. Use the two files of one copy, or download the dataset again."
        )
    return ids.gather(numbers - 1)
