"""Weibo (Ma et al. 2016).

Weibo.txt          eid:<event><tab>label:<0 or 1><tab><the ids of its posts>
Weibo/<event>.json   a list of posts: the original, which has no parent, and its reposts
"""

import polars as pl

from gdmfn.data.account import Account
from gdmfn.data.assemble import assemble
from gdmfn.data.cells import typed
from gdmfn.data.dataset import POST_COLUMNS, PROFILE_COLUMNS, Dataset
from gdmfn.data.readers.lines import lines_of, matched
from gdmfn.data.records import json_of, text_table
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_EVENT = r"(?i)^eid:\s*(?<id>[0-9]+)\s+label:\s*(?<label>[01])(?:\s[\d\s]*)?$"
_LABELS = {"0": "non-rumour", "1": "rumour"}
# Ours and Weibo's. Its `original_text` would repeat the chain of reposts in every one of them.
_FIELDS = {"user_id": "uid", "time": "t", "text": "text", "geo_enabled": "user_geo_enabled"}
_FIELDS |= {name: name for name in ("screen_name", "verified", "followers_count", "friends_count")}
_FIELDS |= {name: name for name in ("statuses_count", "favourites_count")}


def recognises(file: SourceFile) -> bool:
    return file.path.name == "Weibo.txt" or (file.path.parent.name == "Weibo" and _is_event(file))


def uses(file: SourceFile) -> bool:
    return file.path.name in ("Weibo.txt", "Twitter.txt") or _is_event(file)


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    events = [file for file in files if _is_event(file)]
    if not events:
        raise UserError("Weibo.txt holds only ids and labels. Import it with the Weibo folder.")
    lists = lines_of([file for file in files if file.path.name == "Weibo.txt"])
    labels = matched(lists, _EVENT, "eid:ID, label:0 or label:1, and post ids").select(
        "id", pl.col("label").replace(_LABELS)
    )
    account = Account()
    if any(file.path.name == "Twitter.txt" for file in files):
        account.notes.append(
            "Twitter.txt was not read: it holds the ids of tweets, but not the tweets."
        )
    reading, linking = progress.split([3, 1])
    posts = typed(
        _all_posts(events, reading), POST_COLUMNS | PROFILE_COLUMNS, "Weibo", account.notes
    )
    linking.report("Linking posts and users")
    originals = posts.filter("is_source").select("text", id="article_id", published="time")
    articles = originals.join(
        labels.unique(maintain_order=True), "id", "full", coalesce=True, maintain_order="left_right"
    )
    return assemble(articles, posts, "weibo", account)


def _is_event(file: SourceFile) -> bool:
    return file.path.suffix == ".json" and file.path.stem.isdecimal()


def _all_posts(events: list[SourceFile], progress: Progress) -> pl.DataFrame:
    """An event at a time: as Python objects, the whole set would take several times the memory."""
    parts = progress.split([event.size + 1 for event in events])
    tables = []
    for event, part in zip(events, parts, strict=True):
        part.report("Reading posts")
        tables.append(_posts(event))
    return pl.concat(tables, rechunk=True)


def _posts(event: SourceFile) -> pl.DataFrame:
    with json_of(event, "a list of Weibo posts") as posts:
        original = next((post for post in posts if not post.get("parent")), posts[0])
        rows = [(post["id"], post is original, *map(post.get, _FIELDS.values())) for post in posts]
    table = text_table(rows, ["id", "is_source", *_FIELDS])
    return table.with_columns(article_id=pl.lit(event.path.stem))
