"""Zeeschuimer's exports from X: a line a post, with what the site sent under `data`.

Its exports from other sites are read as any other JSON.
"""

from typing import Any

from gdmfn.data.account import Account
from gdmfn.data.dataset import Dataset
from gdmfn.data.readers.tweets import Tweet, dataset_of_tweets
from gdmfn.data.records import first_record, json_records, shaped_as
from gdmfn.data.sources import SourceFile
from gdmfn.progress import Progress

Record = dict[str, Any]


def recognises(file: SourceFile) -> bool:
    record = first_record(file, marks=["source_platform"])
    return "data" in record and record.get("source_platform") in ("twitter.com", "x.com")


uses = recognises


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    found = []
    for file in filter(recognises, files):
        progress.report(f"Reading {file.path.name}")
        with shaped_as(file.path, "Zeeschuimer's posts"):
            found += [_tweet(_at(line, "data")) for line in json_records(file)]
    tweets = [tweet for tweet in found if tweet]
    account = Account()
    account.skipped(
        "posts", "lines that hold no post, as for a deleted one", len(found) - len(tweets)
    )
    return dataset_of_tweets(tweets, account)


def _tweet(data: Record) -> Tweet | None:
    data = _at(data, "tweet") or data  # a post with a warning on it is wrapped once more
    legacy = _at(data, "legacy")
    id_ = data.get("rest_id") or legacy.get("id_str")
    if not legacy or not id_:
        return None
    user = _at(data, "core", "user_results", "result")
    long_text = _at(data, "note_tweet", "note_tweet_results", "result").get("text")
    original = _tweet(_at(legacy, "retweeted_status_result", "result"))
    return Tweet(
        str(id_),
        long_text or legacy.get("full_text"),
        legacy.get("user_id_str") or user.get("rest_id"),
        legacy.get("created_at"),
        legacy.get("retweet_count"),
        _at(user, "legacy") | _at(user, "core") | _at(user, "verification"),
        original,
    )


def _at(record: Record, *keys: str) -> Record:
    for key in keys:
        record = record.get(key) or {}
    return record
