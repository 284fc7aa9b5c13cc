"""A text that was typed or pasted, as an article."""

import polars as pl

from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import Dataset


def title_and_text(typed: str) -> tuple[str | None, str]:
    """The first of several lines is the title."""
    title, _, body = typed.strip().partition("\n")
    return (title, body) if body else (None, title)


def pasted_dataset(*typed: str) -> Dataset:
    columns = {"title": pl.String, "text": pl.String}
    return assemble(pl.DataFrame([*map(title_and_text, typed)], columns, orient="row"))
