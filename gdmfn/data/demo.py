"""The built-in demo: invented news from invented towns, shared by invented animals.

The wording hints at the label but often misleads. Circles of friends mostly share one kind of
story, so near neighbours correct the wording's mistakes; and they also pass on stories from the
rest of their town, so that after many layers each town agrees with itself.
"""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import Dataset
from gdmfn.files import ASSETS

_CLASSES = ("reliable", "hoax")
_CIRCLES_A_TOWN = 3
_STORIES_A_CIRCLE = 20
_USERS_A_CIRCLE = 36
_SHARES_A_USER = 5
_WORDING_FITS = 0.76
# Where a shared story comes from: the user's circle, their town, anywhere.
_REACH = (0.58, 0.40, 0.02)


def invent_dataset(seed: int = 0) -> Dataset:
    words = json.loads((ASSETS / "demo.json").read_bytes())
    rng = np.random.default_rng(seed)
    circles = len(words["towns"]) * _CIRCLES_A_TOWN
    circle = np.repeat(np.arange(circles), _STORIES_A_CIRCLE)
    town = circle // _CIRCLES_A_TOWN
    # Each town has one circle that goes against the other two.
    labels = (town + (circle % _CIRCLES_A_TOWN == 0)) % 2

    def phrase(part: str, label: int) -> str:
        fits = rng.random() < _WORDING_FITS
        return rng.choice(words[part][_CLASSES[label if fits else 1 - label]])

    start = datetime(2001, 4, 1, 9, tzinfo=UTC)
    articles = [
        {
            "id": f"story-{row + 1}",
            "title": f"{phrase('openings', label)} the {rng.choice(words['things'])} of "
            f"{rng.choice(words['towns'])} {rng.choice(words['happenings'])}",
            "text": f"{phrase('closings', label)} (This story is invented.)",
            "label": _CLASSES[label],
            "group": words["towns"][town[row]],
            "published": start + timedelta(hours=int(rng.integers(2000)), minutes=30),
        }
        for row, label in enumerate(labels)
    ]

    posts = []
    for user, home in enumerate(np.repeat(np.arange(circles), _USERS_A_CIRCLE)):
        pools = circle == home, town == home // _CIRCLES_A_TOWN, circle >= 0
        chance = sum(share * pool / pool.sum() for share, pool in zip(_REACH, pools, strict=True))
        name = f"{rng.choice(words['animals'])}_{user + 1}"
        for row in rng.choice(len(articles), _SHARES_A_USER, replace=False, p=chance):
            delay = timedelta(minutes=int(rng.exponential(180)))
            posts.append(
                {
                    "article_id": articles[row]["id"],
                    "user_id": name,
                    "screen_name": name,
                    "time": articles[row]["published"] + delay,
                    "text": rng.choice(words["replies"]),
                }
            )
    return replace(assemble(pl.DataFrame(articles), pl.DataFrame(posts)), invented=True)
