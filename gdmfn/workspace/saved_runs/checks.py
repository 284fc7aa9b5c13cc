"""Whether the parts of a saved run fit together. Each raises `ValueError` if they do not."""

from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.data.dataset import ARTICLE_COLUMNS, POST_COLUMNS, PROFILE_COLUMNS, Dataset
from gdmfn.data.stages import Stage
from gdmfn.graph.layout import Layout
from gdmfn.training.run import Run
from gdmfn.workspace.saved_runs.contents import MOST_BYTES, MOST_ROWS, check_size

_COLUMNS = {
    "articles": ARTICLE_COLUMNS,
    "posts": POST_COLUMNS,
    "users": {"id": pl.String, **PROFILE_COLUMNS},
}


def checked_table(table: str, path: Path) -> pl.DataFrame:
    """Measured before it is read, since a small Parquet file can hold a vast table."""
    scan, columns = pl.scan_parquet(path, glob=False), _COLUMNS[table]
    require(dict(scan.collect_schema()) == columns)
    check_size(scan.select(pl.len()).collect().row(0), MOST_ROWS, f"rows of {table}")
    lengths = scan.select(pl.col(pl.String).str.len_bytes().cast(pl.Int64).sum())
    check_size(lengths.collect(engine="streaming").row(0), MOST_BYTES, "bytes of text in a table")
    return scan.select(*columns).collect()


def check_dataset(dataset: Dataset) -> None:
    for ids in (dataset.articles["id"], dataset.users["id"]):
        require(not ids.has_nulls() and ids.is_unique().all())
    require(dataset.test_articles < len(dataset) and _within(dataset.post_articles, len(dataset)))
    require(dataset.look_out_for in (None, *dataset.labels))


def check_run(run: Run) -> None:
    summary, articles = run.summary, len(run.dataset)
    folds, classes = len(summary.folds), len(summary.classes)
    require(
        len(set(summary.classes)) == classes > 1 and np.shape(summary.confusion) == (classes,) * 2
    )
    require(bool(summary.scores) and all(summary.scores))
    require(not summary.scoring or 0 < summary.scoring.articles <= articles)
    for beliefs in (run.beliefs, run.what_if):
        layers = len(beliefs.layers)
        require(layers > 0 and _is(beliefs.layers, "f", layers, articles, classes))
        require(_is(beliefs.probabilities, "f", articles, classes))
        require(_is(beliefs.unsure, "b", layers, articles))
        require(_is(beliefs.fold, "i", articles) and _within(beliefs.fold + 1, folds + 1))
    require(all(0 <= fold.smoothing.layers < len(run.beliefs.layers) for fold in summary.folds))
    require(_is(run.fold_logits, "f", folds, articles, classes))
    if (calls := run.calls_by_seed) is not None:
        require(_is(calls, "i", len(summary.scores), articles) and _within(calls, classes))
    require(_is(run.trained, "b", folds, articles))
    require(_is(run.stages, "iu", articles) and _within(run.stages, len(Stage)))
    require(summary.graph.kind != "text" or run.links.matrix.shape == (articles, articles))


def check_layout(layout: Layout, articles: int) -> None:
    require(_is(layout.positions, "f", articles, 2))
    require(_is(layout.edges, "iu", len(layout.edges), 2) and _within(layout.edges, articles))
    require(_is(layout.communities, "i", articles) and layout.communities.max() < articles)


def require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit together")


def _is(array: object, kinds: str, *shape: int) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in kinds and array.shape == shape


def _within(indices: np.ndarray, count: int) -> bool:
    return bool(((indices >= 0) & (indices < count)).all())
