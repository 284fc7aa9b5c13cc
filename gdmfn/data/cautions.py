"""What is worth knowing about a dataset that imported without fault."""

import polars as pl

from gdmfn.data.dataset import Dataset, is_notice

_COPIES_OF_ANY_TEXT = 5
_MOST_NAMED = 3


def cautions(dataset: Dataset) -> list[str]:
    notes = _repeated_bodies(dataset.articles)
    if len(dataset.labels) == 1:
        notes.append(
            f"The dataset holds only one class, '{next(iter(dataset.labels))}', and training needs "
            "two. To train, import it together with articles of another class."
        )
    return notes


def _repeated_bodies(articles: pl.DataFrame) -> list[str]:
    """A scraper that was turned away saves the same page for many articles."""
    text = pl.col("text")
    elsewhere = pl.max_horizontal(pl.col("title").n_unique(), pl.col("url").n_unique())
    bodies = (
        articles.filter(text.is_not_null() & text.hash().is_duplicated())
        .group_by("text", maintain_order=True)
        .agg(copies=pl.len(), places=elsewhere)
        .filter((pl.col("places") >= _COPIES_OF_ANY_TEXT) | is_notice(pl.col("copies")))
        .sort("copies", descending=True, maintain_order=True)
    )
    notes = [
        f"The same text stands in {copies:,} articles, and may be a cookie notice or an error page "
        f"that was saved in their place: '{' '.join(body[:80].split())}'."
        for body, copies, _ in bodies.head(_MOST_NAMED).rows()
    ]
    if others := bodies["copies"][_MOST_NAMED:].sum():
        notes.append(f"Articles with other texts that repeat in this way: {others:,}.")
    return notes
