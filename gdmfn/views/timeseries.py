"""The paper's time-series view."""

import numpy as np

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView

_HOURS = 48


class Timeseries(DenseView):
    """The logarithm of the posts in each of the first 48 hours, and in all the time after."""

    name = "timeseries"
    summary = "Posts per hour since the article appeared"
    plainly = "how fast the posts came"
    needs = "thread"
    lacking = "no post has a time"

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        delays = dataset.posts["delay"].to_numpy()
        timed = ~np.isnan(delays)
        hours = (delays[timed] // 3600).clip(max=_HOURS).astype(int)
        counts = np.zeros((len(dataset), _HOURS + 1))
        np.add.at(counts, (dataset.post_articles[timed], hours), 1)
        return np.where(counts.any(axis=1, keepdims=True), np.log1p(counts), np.nan)
