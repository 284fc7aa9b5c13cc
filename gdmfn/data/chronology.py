"""When articles and posts appeared, and a dataset as it stood at some moment."""

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset
from gdmfn.data.joining import subset


def article_times(dataset: Dataset) -> np.ndarray:
    """Unix seconds of publication, or else of the first post; NaN where neither is known."""
    first = dataset.posts.group_by(id="article_id").agg(pl.col("time").min())
    dated = dataset.articles.join(first, "id", "left", maintain_order="left")
    return _seconds(dated["published"].fill_null(dated["time"]))


def as_of(dataset: Dataset, moment: float) -> tuple[Dataset, np.ndarray]:
    """The articles and posts that are known to be earlier, and the mask of those articles."""
    appeared, stated = article_times(dataset), _seconds(dataset.posts["time"])
    implied = appeared[dataset.post_articles] + dataset.posts["delay"].to_numpy()
    earlier = appeared < moment
    return subset(dataset, earlier, np.where(np.isnan(stated), implied, stated) < moment), earlier


def _seconds(times: pl.Series) -> np.ndarray:
    return (times.dt.epoch("us") / 1e6).to_numpy()
