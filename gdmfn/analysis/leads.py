"""Which articles to check first."""

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset
from gdmfn.language.tokens import content_words
from gdmfn.training.run import Run

FEED_SHARE = 1 / 20
_OPENING = 300


def worklist(dataset: Dataset, run: Run | None, look_out_for: str | None) -> pl.DataFrame:
    """A row an article, most urgent first. `row` is its place in the dataset.

    Urgency is the chance of the class to look out for times the logarithm of reach. With no such
    chance, it is the logarithm of reach plus that of how many articles have the same words.
    """
    table = dataset.articles.select(
        "id",
        "label",
        article=dataset.texts.str.replace_all(r"\s+", " ").str.head(_OPENING),
        link=links(dataset),
        reach=pl.max_horizontal("shares", pl.Series(dataset.post_counts))
        .clip(0, 1e15)
        .cast(pl.Int64),
        copies=_copies(dataset),
    ).with_row_index("row")
    size = (2 + pl.col("reach")).log()
    urgency = size + pl.col("copies").log()
    if run:
        classes, beliefs = run.summary.classes, run.beliefs
        called = pl.Series(classes).gather(beliefs.probabilities.argmax(1))
        table = table.with_columns(prediction=called, unsure=beliefs.unsure[-1])
        if look_out_for in classes:
            table = table.with_columns(chance=beliefs.probabilities[:, classes.index(look_out_for)])
            urgency = pl.col("chance") * size
        table = table.filter(run.subjects)
    return table.sort(urgency, descending=True, maintain_order=True)


def links(dataset: Dataset) -> pl.Series:
    """Each article's address, if a browser can safely open it."""
    url = pl.col("url")
    link = (
        pl.when(url.str.contains(r"^https?://\S+$"))
        .then(url)
        .when(url.str.contains(r"^[\w-]+(\.[\w-]+)+(/\S*)?$"))
        .then("https://" + url)
    )
    return dataset.articles.select(link).to_series()


def _copies(dataset: Dataset) -> pl.Series:
    """How many articles open with the same words, whatever their order, links and mentions."""
    opening = pl.col("text").str.head(_OPENING).str.replace_all(r"(?i)\brt\b|@\w+", " ")
    words = content_words(opening).list.unique().list.sort().list.join(" ")
    count = pl.when(pl.col("words") != "").then(pl.len().over("words")).otherwise(1)
    return dataset.texts.to_frame().select(words=words).select(count).to_series()


def feed_sentence(run: Run, look_out_for: str) -> str:
    """How its leads would fare where the class is as rare as in a real feed."""
    stage = int(np.bincount(run.stages[run.subjects]).argmax())
    summary, wanted = run.summary, run.summary.classes.index(look_out_for)
    flagged = np.array(summary.measured(stage).trust.sure_calls)[:, wanted]
    sizes, others = np.sum(summary.confusion, axis=1), np.arange(len(flagged)) != wanted
    if not flagged.any():
        return f"In testing, the model was never sure that an article was “{look_out_for}”."
    # Half an article each, so that a small test without a false alarm does not promise perfection.
    caught = (flagged[wanted] + 0.5) / (sizes[wanted] + 1)
    alarms = (flagged[others].sum() + 0.5) / (sizes[others].sum() + 1)
    right = FEED_SHARE * caught / (FEED_SHARE * caught + (1 - FEED_SHARE) * alarms)
    return (
        f"In testing, {flagged[wanted] / flagged.sum():.0%} of the articles that it called "
        f"“{look_out_for}” were so. If only 1 article in 20 were, as in a real feed, about "
        f"{100 * right:.0f} of every 100 such leads would be right, and it would catch "
        f"{caught:.0%} of them all."
    )
