"""Giving folds to a model outside GDMFN, and taking its probabilities back as layer 0."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.data.by_article import ByArticle
from gdmfn.errors import UserError
from gdmfn.settings import OUTSIDE_MODEL, Settings
from gdmfn.training.ground import Ground
from gdmfn.training.metrics import LEAST_PROBABILITY

_ROUNDING = 0.02


def folds_table(ground: Ground, settings: Settings) -> pl.DataFrame:
    """A row for each fold and article, with its `role` there. Only training rows show a label."""
    articles, parts = ground.dataset.articles, []
    for fold, known in enumerate(ground.fold_labels(settings.model_copy(update=OUTSIDE_MODEL))):
        roles = np.where(ground.folds.of_article == fold, "test", "unused").astype(object)
        for role, rows in zip(("train", "validation"), known.cuts[0], strict=True):
            roles[ground.places[rows]] = role
        table = articles.select(
            "id", fold=pl.lit(fold), role=pl.Series(roles.tolist()), label="label"
        )
        parts.append(table.with_columns(label=pl.when(role="train").then("label")))
    return pl.concat(parts)


def outside_table(ground: Ground, settings: Settings, views: Collection[str]) -> ByArticle | None:
    """The probabilities or the vectors that a run brings, known to be of its folds."""
    path = settings.probabilities or (settings.table if "table" in views else None)
    if not path:
        return None
    _check_folds(ground, settings, table := ByArticle.read(Path(path)))
    return table


def outside_logits(ground: Ground, source: ByArticle) -> np.ndarray:
    """(folds, articles, classes)."""
    classes = ground.dataset.labels
    spelled = {name.strip().lower(): name for name in source.columns}
    if missing := [f"p_{name}" for name in classes if f"p_{name}".lower() not in spelled]:
        raise UserError(f"{source.name} needs a column for each class, and lacks {missing[0]}.")
    by_fold = source.rows(ground.dataset.articles["id"])
    columns = [spelled[f"p_{name}".lower()] for name in classes]
    chances = np.stack([source.numbers(rows, columns) for rows in by_fold])
    for _, row in np.argwhere((abs(chances.sum(2) - 1) > _ROUNDING) | (chances < 0).any(2))[:1]:
        raise UserError(
            f"In {source.name}, the probabilities of '{by_fold[0]['id'][int(row)]}' are not shares "
            "that add up to 1. Apply a softmax to logits first."
        )
    logits = np.log(chances.clip(LEAST_PROBABILITY))
    return logits if source.by_fold else logits.repeat(len(ground.folds.names), 0)


def _check_folds(ground: Ground, settings: Settings, source: ByArticle) -> None:
    """Numbers that were made on other folds would carry test labels in unmarked."""
    if not source.by_fold:
        return
    if "role" not in source.table:
        raise UserError(f"{source.name} needs the 'role' column that 'gdmfn folds' wrote. Keep it.")
    given = pl.concat(source.rows(ground.dataset.articles["id"]))["role"].cast(pl.String)
    if not given.str.strip_chars().equals(folds_table(ground, settings)["role"]):
        raise UserError(
            f"{source.name} was made on other folds than this run's {len(ground.folds.names)} of "
            f"the {ground.folds.kind} split. Give 'gdmfn folds' the same split and folds."
        )
