"""Scoring articles with a finished run."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset, positions
from gdmfn.data.joining import joined, match_users, subset
from gdmfn.data.stages import stages_of
from gdmfn.errors import UserError
from gdmfn.graph.links import Links
from gdmfn.progress import SILENT, Progress
from gdmfn.training.beliefs import Beliefs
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
    it out. Labels in `dataset` are never read.
    """
    old, summary = run.dataset, run.summary
    if old.invented and not dataset.invented:
        raise UserError("The demo learned from invented text. Train on real data to score this.")
    same_id = positions(dataset.articles["id"], old.articles["id"])
    unchanged = (same_id >= 0) & (old.wordings.gather(same_id) == dataset.wordings).to_numpy()
    new, doubt = match_users(old, dataset.without_labels(), same_users)

    # An unchanged article takes the place of its stored self, so as not to be its own neighbour.
    stays = ~np.isin(np.arange(len(old)), same_id[unchanged])
    stored_labels = old.articles["label"].gather(same_id).set(pl.Series(~unchanged), None)
    new = replace(new, articles=new.articles.with_columns(label=stored_labels), look_out_for=None)
    both = joined(subset(old, stays), new)

    as_stored = unchanged & (dataset.post_counts == old.post_counts[same_id])
    stages = np.where(as_stored, run.stages[same_id], stages_of(new, list(summary.early)))
    features = run.model.features(new, stages, cache=cache, progress=progress)
    logits = run.model.logits(features, stages, range(len(summary.folds)))
    fold = np.append(run.beliefs.fold[stays], _held_out_by(run, dataset, same_id, unchanged))
    notes = [*filter(None, [doubt]), *run.familiarity.sentences(dataset)]
    scored = replace(
        run,
        summary=summary.model_copy(update={"scoring": Scoring(articles=len(new), notes=notes)}),
        dataset=both,
        links=Links.of(both, summary.graph),
        beliefs=replace(run.beliefs, fold=fold),
        fold_logits=np.concatenate([run.fold_logits[:, stays], logits], axis=1),
        trained=np.hstack([run.trained[:, stays], run.trained[:, same_id] & unchanged]),
        stages=np.append(run.stages[stays], stages),
    )
    return replace(scored, beliefs=replay(scored), what_if=replay(scored, what_if=True))


def _held_out_by(
    run: Run, dataset: Dataset, same_id: np.ndarray, unchanged: np.ndarray
) -> np.ndarray:
    old = run.dataset
    labelled = old.targets >= 0
    wordings = old.wordings.filter(labelled)
    first = wordings.is_first_distinct()
    folds_by_text = np.append(run.beliefs.fold[labelled][first.to_numpy()], -1)
    by_text = folds_by_text[positions(dataset.wordings, wordings.filter(first))]
    by_id = np.append(run.beliefs.fold, -1)[same_id]
    trust_id = unchanged | ((by_text < 0) & (not old.numbered and not dataset.numbered))
    return np.where(trust_id, by_id, by_text)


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
