"""How much of an article's thread is known: all of it, its first hour, or only its text."""

from enum import IntEnum

import numpy as np

from gdmfn.data.dataset import Dataset
from gdmfn.data.joining import subset

_HOUR = 3600


class Stage(IntEnum):
    WHOLE = 0
    FIRST_HOUR = 1
    TEXT = 2


def earlier_stages(dataset: Dataset) -> list[Stage]:
    """Those at which a new article is known less well than this dataset's are."""
    has_later_posts = (dataset.posts["delay"] > _HOUR).any()
    return [Stage.FIRST_HOUR] * has_later_posts + [Stage.TEXT] * bool(dataset.posts.height)


def at_stage(dataset: Dataset, stage: Stage) -> Dataset:
    """The same articles, with only the posts that they had at an earlier stage."""
    return subset(dataset, np.ones(len(dataset), bool), _early(dataset) & (stage != Stage.TEXT))


def stages_of(dataset: Dataset, possible: list[Stage]) -> np.ndarray:
    """Each article's stage, going by its posts."""
    posts = dataset.post_counts
    early = np.bincount(dataset.post_articles[_early(dataset)], minlength=len(dataset))
    stages = np.select([posts == 0, posts == early], [Stage.TEXT, Stage.FIRST_HOUR], Stage.WHOLE)
    return np.where(np.isin(stages, possible), stages, Stage.WHOLE).astype(np.int8)


def _early(dataset: Dataset) -> np.ndarray:
    return (dataset.posts["delay"] <= _HOUR).fill_null(False).to_numpy()
