"""Who posted first, and what kind of crowd followed."""

import numpy as np
import polars as pl

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView


def profile_numbers(users: pl.DataFrame) -> pl.DataFrame:
    """Each user's profile as numbers, null where it is unknown."""
    has_profile = pl.any_horizontal(pl.exclude("id").is_not_null())
    return users.select(
        pl.col(pl.Float64).clip(0).log1p(),
        pl.col(pl.Boolean),
        pl.col("screen_name").str.len_chars(),
        url=pl.when(has_profile).then(pl.col("url").is_not_null()),
    ).cast(pl.Float32)


class Profiles(DenseView):
    name = "profiles"
    summary = "The profile of the first poster, and the mean profile of all who posted"
    plainly = "the profiles of those who posted"
    lacking = "no user has a profile"

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        numbers = profile_numbers(dataset.users)
        fields = pl.col(numbers.columns)
        posters = (
            dataset.posts.select("article_id", "user_id", "is_source", "delay")
            .sort(
                "is_source", "delay", descending=[True, False], nulls_last=True, maintain_order=True
            )
            .join(
                numbers.with_columns(user_id=dataset.users["id"]),
                "user_id",
                "left",
                maintain_order="left",
            )
            .group_by(id="article_id")
            .agg(
                fields.first(), fields.cast(pl.Float64).mean().cast(pl.Float32).name.prefix("mean ")
            )
        )
        by_article = dataset.articles.select("id").join(
            posters, "id", "left", maintain_order="left"
        )
        return by_article.drop("id").to_numpy()
