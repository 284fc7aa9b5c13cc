"""Invented articles with heavy tails: a few words, threads and users take most of the activity."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import Dataset

PHEME_ARTICLES = 5802
_WORDS, _WORDS_A_TEXT, _ARTICLES_A_TOPIC = 60_000, 14, 300


def heavy_tailed(
    articles: int, posts_each: float = 17, crowd: int = 0, hub: bool = False
) -> Dataset:
    """With `crowd` users on the first article, and a `hub` account that posts about every one."""
    rng, rows = np.random.default_rng(0), np.arange(articles)
    topic = rng.integers(1 + articles // _ARTICLES_A_TOPIC, size=articles)
    fake = rng.random(articles) < rng.beta(1, 2, topic.max() + 1)[topic]
    sizes = rng.lognormal(np.log(posts_each) - 0.5, 1, articles).astype(int) + 1
    about = rows.repeat(sizes)
    # Four in five posts come from passers-by, and the rest from a topic's regulars.
    regular = 1000 * topic[about] + (1000 * rng.random(len(about)) ** 2.5).astype(int)
    users = np.where(rng.random(len(about)) < 0.2, regular, -1 - np.arange(len(about)))
    about = np.concatenate([about, np.zeros(crowd, int), rows[: articles * hub]])
    users = np.concatenate([users, 10**8 + np.arange(crowd), np.full(articles * hub, 10**9)])

    def texts(of: np.ndarray) -> pl.Series:
        words = (_WORDS ** rng.random((len(of), _WORDS_A_TEXT))).astype(int)
        words[:, 0] = 200 + topic[of]
        words[:, 1] = (
            100 + 2 * rng.integers(20, size=len(of)) + (fake[of] ^ (rng.random(len(of)) < 0.3))
        )
        return pl.Series(words).arr.eval("w" + pl.element().cast(pl.String)).arr.join(" ")

    start = datetime(2001, 4, 1, tzinfo=UTC)
    published = start + pl.duration(minutes=pl.lit(rng.integers(10**6, size=articles)))
    table = pl.select(
        id=pl.Series(rows).cast(pl.String),
        text=texts(rows),
        label=pl.Series(np.where(fake, "fake", "real")),
        published=published,
    )
    delays = pl.duration(seconds=pl.lit(rng.lognormal(7, 2, len(about)).astype(int)))
    posts = pl.select(
        article_id=pl.Series(about).cast(pl.String),
        user_id=pl.Series(users).cast(pl.String),
        time=pl.lit(table["published"].gather(about)) + delays,
        text=texts(about),
        followers_count=pl.Series(np.exp(np.abs(users) * 7919 % 1000 / 80).round()),
    )
    return assemble(table, posts)
