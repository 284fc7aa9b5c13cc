"""Invented articles whose texts, dates, ids and sources say nothing until a test plants a leak."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from gdmfn.audit.checks import audit
from gdmfn.data.assemble import assemble

COUNT = 240
LABELS = ["fake", "real"] * (COUNT // 2)
IS_FAKE = np.array(LABELS) == "fake"
ENGLISH = [f"word{number}" for number in range(3000)]
CHINESE = [chr(0x4E00 + number) for number in range(3000)]


def texts(count=COUNT, words=ENGLISH, space=" ", length=60):
    drawn = np.random.default_rng(0).integers(len(words), size=(count, length))
    return [space.join(words[index] for index in row) for row in drawn]


def inserted(phrase, chosen, into=None):
    """At a place of its own in each chosen text."""
    rng, changed = np.random.default_rng(1), []
    for text, holds in zip(into or texts(), chosen, strict=True):
        words = text.split()
        if holds:
            words.insert(rng.integers(len(words)), phrase)
        changed.append(" ".join(words))
    return changed


def days(numbers):
    return [datetime(2001, 1, 1, tzinfo=UTC) + timedelta(float(day)) for day in numbers]


def planted(posts=None, **columns):
    rng = np.random.default_rng(2)
    innocent = {
        "id": [f"{number:x}" for number in rng.integers(2**60, size=COUNT)],
        "text": texts(),
        "label": LABELS,
        "published": days(rng.permutation(COUNT)),
        "source": rng.choice([f"outlet{number}.example" for number in range(8)], COUNT),
    }
    return assemble(pl.DataFrame(innocent | columns), posts)


def kinds(dataset):
    return [finding.kind for finding in audit(dataset)[0]]


def only_finding(dataset):
    (finding,), _ = audit(dataset)
    return finding
