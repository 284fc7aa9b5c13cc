"""twarc's exports of Twitter's API v2: a page of results a line, or, flattened, a tweet a line."""

from typing import Any

from gdmfn.data.account import Account
from gdmfn.data.dataset import Dataset
from gdmfn.data.readers.tweets import Tweet, dataset_of_tweets
from gdmfn.data.records import first_record, json_records, shaped_as
from gdmfn.data.sources import SourceFile
from gdmfn.progress import Progress

Record = dict[str, Any]
_METRICS = {"friends_count": "following_count", "statuses_count": "tweet_count"}
_METRICS |= {"favourites_count": "like_count"}


def recognises(file: SourceFile) -> bool:
    record = first_record(file, marks=["__twarc", "author_id"])
    return "__twarc" in record or ("data" in record and "includes" in record)


uses = recognises


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    tweets = []
    for file in filter(recognises, files):
        progress.report(f"Reading {file.path.name}")
        with shaped_as(file.path, "twarc's tweets"):
            for line in json_records(file):
                tweets += _page(line)
    return dataset_of_tweets(tweets, Account())


def _page(line: Record) -> list[Tweet]:
    includes = line.get("includes") or {}
    users = {user["id"]: user for user in includes.get("users") or []}
    others = {tweet["id"]: tweet for tweet in includes.get("tweets") or []}
    data = line if "id" in line else line.get("data") or []
    return [_tweet(one, users, others) for one in (data if isinstance(data, list) else [data])]


def _tweet(tweet: Record, users: dict[str, Record], others: dict[str, Record]) -> Tweet:
    user = tweet.get("author") or users.get(tweet.get("author_id", "")) or {}
    metrics = user.get("public_metrics") or {}
    profile = user | metrics | {ours: metrics.get(theirs) for ours, theirs in _METRICS.items()}
    retweeted = [one for one in tweet.get("referenced_tweets") or [] if one["type"] == "retweeted"]
    originals = [_tweet(others.get(one["id"], one), users, {}) for one in retweeted]
    return Tweet(
        str(tweet["id"]),
        (tweet.get("note_tweet") or tweet).get("text"),
        tweet.get("author_id") or user.get("id"),
        tweet.get("created_at"),
        (tweet.get("public_metrics") or {}).get("retweet_count"),
        profile | {"screen_name": user.get("username")},
        next(iter(originals), None),
    )
