"""PHEME (Zubiaga, Liakata and Procter 2016), with five events or with nine.

<event>[-all-rnr-threads]/{rumours,non-rumours}/<thread>/{source-tweet[s],reactions}/<id>.json
"""

import polars as pl

from gdmfn.data.account import Account
from gdmfn.data.assemble import assemble
from gdmfn.data.cells import TWITTER_TIME, in_layout, typed
from gdmfn.data.dataset import PROFILE_COLUMNS, Dataset
from gdmfn.data.readers.tweets import TWEET_ADDRESS
from gdmfn.data.records import json_of, text_table
from gdmfn.data.sources import SourceFile
from gdmfn.progress import Progress

_LABELS = {"rumours": "rumour", "non-rumours": "non-rumour"}
_SOURCE_FOLDERS = ("source-tweet", "source-tweets")
_FIELDS = ["group", "label", "article_id", "id", "user_id", "time", "text", *PROFILE_COLUMNS]


def recognises(file: SourceFile) -> bool:
    parts = file.path.parts
    return (
        len(parts) >= 5
        and parts[-4] in _LABELS
        and parts[-2] in (*_SOURCE_FOLDERS, "reactions")
        and parts[-1].endswith(".json")
    )


def uses(file: SourceFile) -> bool:
    return recognises(file) or file.path.name in ("annotation.json", "structure.json")


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    files = [file for file in files if recognises(file)]
    rows = []
    for count, file in enumerate(files):
        if count % 2000 == 0:
            progress.report("Reading tweets", count / len(files))
        rows.append(_tweet(file))
    account = Account()
    tweets = text_table(rows, _FIELDS)
    tweets = tweets.with_columns(
        *typed(tweets, PROFILE_COLUMNS, "PHEME", account.notes),
        in_layout(tweets["time"], TWITTER_TIME),
        is_source=pl.Series([file.path.parts[-2] in _SOURCE_FOLDERS for file in files]),
    )
    # Many threads repeat their source tweet among the reactions.
    posts = tweets.sort("is_source", descending=True, maintain_order=True).unique(
        ["article_id", "id"], keep="first", maintain_order=True
    )
    account.merged("posts", "tweets that a thread holds twice", tweets.height - posts.height)
    disputed = tweets.filter(pl.col("label").n_unique().over("article_id") > 1)["article_id"]
    if count := disputed.n_unique():
        account.notes.append(
            f"Threads with both labels, kept as their first copy has them: {count:,}."
        )
    articles = posts.filter("is_source").select(
        "text", "label", "group",
        id="article_id",
        published="time",
        url=pl.format(TWEET_ADDRESS, "id"),
    )  # fmt: skip
    return assemble(articles, posts, "twitter", account)


def _tweet(file: SourceFile) -> list[object]:
    event, folder, thread = file.path.parts[-5:-2]
    with json_of(file, "a tweet") as tweet:
        user = tweet.get("user") or {}
        return [
            event.removesuffix("-all-rnr-threads"),
            _LABELS[folder],
            thread,
            tweet.get("id_str") or tweet["id"],
            user.get("id_str") or user.get("id"),
            tweet.get("created_at"),
            tweet.get("full_text") or tweet.get("text"),
            *map(user.get, PROFILE_COLUMNS),
        ]
