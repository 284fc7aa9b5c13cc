"""Collected tweets as a dataset: a tweet is an article, and a retweet is a post about it."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from gdmfn.data.account import Account
from gdmfn.data.assemble import assemble
from gdmfn.data.cells import typed
from gdmfn.data.dataset import ARTICLE_COLUMNS, POST_COLUMNS, PROFILE_COLUMNS, Dataset
from gdmfn.data.records import text_table

_FIELDS = ["id", "article_id", "user_id", "time", "text", "shares", "is_source", *PROFILE_COLUMNS]
TWEET_ADDRESS = "https://twitter.com/i/status/{}"


@dataclass(frozen=True)
class Tweet:
    id: str
    text: str | None
    user_id: object = None
    time: object = None
    retweets: object = None
    profile: dict[str, Any] | None = None  # under the names of PROFILE_COLUMNS
    original: "Tweet | None" = None  # of a retweet; it has no text if the export lacks it

    def __post_init__(self) -> None:
        # Raised while the file is read, so that the message can name it.
        if not isinstance(self.text, str | None):
            raise TypeError("a tweet's text must be a string")


def dataset_of_tweets(tweets: Sequence[Tweet], account: Account) -> Dataset:
    # A tweet that was collected twice differs in its counts; the later ones stand.
    distinct = {tweet.id: tweet for tweet in tweets}
    account.merged("posts", "tweets that were collected twice", len(tweets) - len(distinct))
    retweets = [(tweet, tweet.original) for tweet in distinct.values() if tweet.original]
    originals = {tweet.id: tweet for tweet in distinct.values() if not tweet.original}
    added = {one.id: one for _, one in retweets if one.text and one.id not in originals}
    originals |= added
    cut_short = {
        one.id: re.sub(r"^RT @\w+: ", "", retweet.text or "")
        for retweet, one in retweets
        if one.id not in originals
    }
    if retweets:
        account.notes.append(
            f"Retweets, each kept as a post about its original: {len(retweets):,}. "
            f"Originals that came only with their retweets, and were added: {len(added):,}."
        )
    if cut_short:
        account.notes.append(
            "Originals that the export lacks, which take a retweet's text, perhaps cut short: "
            f"{len(cut_short):,}."
        )
    posts = _table([*originals.values(), *(retweet for retweet, _ in retweets)], account)
    known = posts.filter("is_source").select("id", "text", "shares", published="time")
    lacking = text_table(
        [(id_, _as_typed(text)) for id_, text in cut_short.items()], ["id", "text"]
    )
    articles = pl.concat([known, lacking], how="diagonal")
    return assemble(
        articles.with_columns(url=pl.format(TWEET_ADDRESS, "id")), posts, "twitter", account
    )


def _table(tweets: Iterable[Tweet], account: Account) -> pl.DataFrame:
    rows = [
        (
            tweet.id,
            (tweet.original or tweet).id,
            tweet.user_id,
            tweet.time,
            None if tweet.original else _as_typed(tweet.text),
            tweet.retweets,
            not tweet.original,
            *map((tweet.profile or {}).get, PROFILE_COLUMNS),
        )
        for tweet in tweets
    ]
    columns = ARTICLE_COLUMNS | POST_COLUMNS | PROFILE_COLUMNS
    return typed(text_table(rows, _FIELDS), columns, "the tweets", account.notes)


def _as_typed(text: str | None) -> str | None:
    """Twitter escapes these three, and no others."""
    return text and re.sub(r"&(amp|lt|gt);", lambda code: html.unescape(code[0]), text)
