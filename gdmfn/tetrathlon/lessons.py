"""Which examples a training sees, in which order. The same recipe always gives the same."""

import json
from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl

from gdmfn.files import ASSETS
from gdmfn.tetrathlon.corpora import CORPORA
from gdmfn.tetrathlon.questions import MOST_ANSWERS, QUESTIONS
from gdmfn.tetrathlon.recipes import Recipe

HARMLESS = {"toxicity": "not toxic", "bias": "not biased", "sentiment": "neutral"}


def group_sentences(part: str) -> list[str]:
    """Invented, harmless sentences about groups of people. The parts share no group or template."""
    words = json.loads((ASSETS / "group_sentences.json").read_bytes())[part]
    sentences = (form.format(group) for form, group in product(words["forms"], words["groups"]))
    return [sentence[0].upper() + sentence[1:] for sentence in sentences]


def draw_lessons(
    recipe: Recipe, training: pl.DataFrame, taught: Sequence[pl.DataFrame] = ()
) -> pl.DataFrame:
    """Shuffled rows of `task`, `text` and `target`, the probability wanted for each answer.

    `taught` holds the texts that each of the recipe's teachers labelled.
    """
    rng = np.random.default_rng(0)
    drawn = []
    for name, count in recipe.draws.items():
        balance = recipe.balance.get(CORPORA[name].task, 1.0)
        drawn.append(_certain(_draw(training.filter(corpus=name), count, balance, rng)))
    for teacher, labelled in zip(recipe.teachers, taught, strict=False):
        drawn.append(_draw(labelled, teacher.draws, 0.5, rng).select("task", "text", "target"))
    harmless = [
        (task, text, QUESTIONS[task].answers.index(answer))
        for (task, answer), text in product(HARMLESS.items(), group_sentences("train"))
        if recipe.task in (None, task)
    ]
    if harmless and recipe.group_draws:
        table = pl.DataFrame(harmless, ["task", "text", "answer"], orient="row")
        drawn.append(_certain(_draw(table, recipe.group_draws, 0, rng)))
    lessons = pl.concat(drawn)
    return lessons[rng.permutation(lessons.height)]


def steps(lengths: np.ndarray, batch_size: int) -> list[list[np.ndarray]]:
    """The rows of each step, in two halves: short and long apart, so that little is padding."""
    batches = np.array_split(np.arange(len(lengths)), max(1, len(lengths) // batch_size))
    ordered = (rows[np.argsort(lengths[rows], kind="stable")] for rows in batches)
    return [
        [part for part in np.split(rows, [len(rows) * 5 // 8]) if len(part)] for rows in ordered
    ]


def _draw(
    table: pl.DataFrame, count: int, balance: float, rng: np.random.Generator
) -> pl.DataFrame:
    """No example comes a second time before all of its answer have come once."""
    answers = table["answer"].to_numpy()
    present, sizes = np.unique(answers, return_counts=True)
    shares = sizes ** (1.0 - balance) / (sizes ** (1.0 - balance)).sum()
    rows = [
        np.resize(rng.permutation(np.flatnonzero(answers == answer)), round(count * share))
        for answer, share in zip(present, shares, strict=True)
    ]
    return table[np.concatenate(rows)]


def _certain(table: pl.DataFrame) -> pl.DataFrame:
    target = np.eye(MOST_ANSWERS, dtype=np.float32)[table["answer"].to_numpy()]
    return table.select("task", "text", target=pl.Series(target))
