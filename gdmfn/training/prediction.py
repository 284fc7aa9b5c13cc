"""Scoring articles with a finished run."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset
from gdmfn.data.joining import joined, match_users, subset
from gdmfn.data.recognition import recognise
from gdmfn.data.stages import Stage, stages_of
from gdmfn.errors import UserError
from gdmfn.graph.links import Links
from gdmfn.progress import SILENT, Progress
from gdmfn.training.beliefs import Beliefs, labels_among
from gdmfn.training.replay import judges, replay
from gdmfn.training.run import Run
from gdmfn.training.summary import Scoring


def score_articles(
    run: Run,
    dataset: Dataset,
    same_users: bool | None = None,
    cache: Path | None = None,
    progress: Progress = SILENT,
) -> Run:
    """The same model, on its own articles and then these, which get the mean of its folds.

    An article that the run has seen, by its text or its id, is scored only by the fold that held
    it out. Labels in `dataset` change no prediction.
    """
    old, summary = run.dataset, run.summary
    if old.invented and not dataset.invented:
        raise UserError("The demo learned from invented text. Train on real data to score this.")
    seen = recognise(old, dataset)
    new, doubt = match_users(old, dataset, same_users)
    fold = np.where(seen.rows >= 0, run.beliefs.fold[seen.rows], -1)
    # An unchanged article takes the place of its stored self, so as not to be its own neighbour.
    stays = ~np.isin(np.arange(len(old)), seen.rows[seen.unchanged])
    learned = (seen.rows >= 0) & run.learned_from[seen.rows]
    labels = _labels(run, new, np.where(seen.unchanged | learned, seen.rows, -1))
    new = replace(new, articles=new.articles.with_columns(label=labels), look_out_for=None)
    both = joined(subset(old, stays), new)

    as_stored = seen.unchanged & (new.post_counts == old.post_counts[seen.rows])
    stages = np.where(as_stored, run.stages[seen.rows], stages_of(new, list(summary.early)))
    features = run.model.features(new.without_labels(), stages, cache=cache, progress=progress)
    logits = run.model.logits(features, stages, range(len(summary.folds)))
    caveats = [*run.familiarity.sentences(new), *_caveats(run, new, int(learned.sum()))]
    scoring = Scoring(articles=len(new), caveats=caveats, doubt=doubt)
    trained = run.trained[:, seen.rows] & (seen.unchanged | learned)
    scored = replace(
        run,
        summary=summary.model_copy(update={"scoring": scoring}),
        dataset=both,
        links=Links.of(both, summary.graph),
        beliefs=replace(run.beliefs, fold=np.append(run.beliefs.fold[stays], fold)),
        fold_logits=np.concatenate([run.fold_logits[:, stays], logits], axis=1),
        trained=np.hstack([run.trained[:, stays], trained]),
        stages=np.append(run.stages[stays], stages),
        calls_by_seed=None,
    )
    return replace(scored, beliefs=replay(scored), what_if=replay(scored, what_if=True))


def _labels(run: Run, new: Dataset, stored_rows: np.ndarray) -> pl.Series:
    """The stored label where a row is given; else the article's own, if the run has that class."""
    own = labels_among(new, run.summary.classes)
    stored = run.dataset.articles["label"].gather(stored_rows)
    return stored.zip_with(pl.Series(stored_rows >= 0), own)


def _caveats(run: Run, new: Dataset, learned: int) -> Iterator[str]:
    """Other reasons than their text why the run's accuracy is not that on these articles."""
    if learned:
        yield (
            f"The model learned from {learned:,} of the {len(new):,} scored, so its predictions "
            "for those show nothing."
        )
    posted, old = new.post_counts > 0, run.dataset
    if posted.any() and (alone := run.summary.early.get(Stage.TEXT)):
        known = (new.engagements_of(old.users["id"]).sum(axis=1) > 0)[posted].mean()
        if known < (usual := old.connected[old.post_counts > 0].mean()) / 2:
            yield (
                f"Of the articles with posts, {known:.0%} share a user with the training data, "
                f"against {usual:.0%} in testing. Expect little more than the accuracy on text "
                f"alone, {alone.scores.accuracy:.0%}."
            )


def rescore(run: Run, row: int, title: str | None, text: str | None) -> Beliefs:
    """The run's beliefs if one article had other words, but the same posts and neighbours."""
    alone = subset(run.dataset, np.arange(len(run.dataset)) == row)
    words = {"title": pl.lit(title, pl.String), "text": pl.lit(text, pl.String)}
    edited = replace(alone, articles=alone.articles.with_columns(**words))
    stage, folds = run.stages[[row]], judges(run, row)
    before, after = (
        run.model.logits(run.model.features(one, stage), stage, folds) for one in (alone, edited)
    )
    # As a change to the stored logits, since an encoder rounds differently in another batch.
    logits = run.fold_logits.copy()
    logits[folds, row] += (after - before)[:, 0]
    return replay(replace(run, fold_logits=logits))
