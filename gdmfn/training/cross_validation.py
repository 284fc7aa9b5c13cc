"""Training every fold and seed, and gathering them into a Run."""

import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from gdmfn.arrays import Arrays, prefixed
from gdmfn.audit.checks import bearing_on_score
from gdmfn.data.chronology import as_of
from gdmfn.data.dataset import Dataset
from gdmfn.data.stages import Stage
from gdmfn.devices import choose_device, small_steps
from gdmfn.graph.links import Links, choose_links
from gdmfn.progress import SILENT, Progress
from gdmfn.settings import PAPER_SMOOTHING, Settings
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.early import Early, early_views
from gdmfn.training.fitting import Problem
from gdmfn.training.fold import FittedFold, fit_fold
from gdmfn.training.metrics import confusion, log_loss, majority_scores, score_folds
from gdmfn.training.new_events import event_gap
from gdmfn.training.run import Run
from gdmfn.training.smoothing import known_labels
from gdmfn.training.splits import FixedFolds, Folds, make_folds
from gdmfn.training.stored_model import StoredModel
from gdmfn.training.summary import Measured, RunSummary, Scores
from gdmfn.training.trust import measure_trust
from gdmfn.views.extraction import Extraction, Extractor, apply_views

# In the units of `View.cost`, so that the progress bar moves evenly.
_FOLD_COST, _FOLD_COST_THROUGH_LAYERS = 3.5, 12
_LIBRARIES = ("gdmfn", "torch", "transformers", "gensim", "scikit-learn", "numpy", "polars")


@dataclass(frozen=True)
class _Seed:
    """Each fold's model and `logits`, (folds, articles, classes), and the held-out `beliefs`."""

    fitted: list[FittedFold]
    logits: np.ndarray
    beliefs: Beliefs


def cross_validate(
    dataset: Dataset,
    settings: Settings,
    fixed_folds: FixedFolds | None = None,
    cache: Path | None = None,
    progress: Progress = SILENT,
) -> Run:
    started, classes = time.perf_counter(), len(dataset.labels)
    device = choose_device(settings.device)
    folds = make_folds(dataset, settings, fixed_folds)
    # Training sees only `seen`: everything, or under the time split what came before the cutoff.
    seen, seen_folds = dataset, folds
    if folds.cutoff is not None:
        seen, earlier = as_of(dataset, folds.cutoff)
        seen_folds = folds.among(earlier)
    extractor = Extractor(seen, settings, cache)
    fold_cost = _FOLD_COST_THROUGH_LAYERS if settings.through_layers else _FOLD_COST
    costs = [sum(extractor.costs)] + [fold_cost * len(folds.names)] * settings.seeds
    extracting, *training = progress.split(costs)

    links = choose_links(seen, settings)
    views = extractor.extract(extracting)
    learning = testing = Problem.of(settings, classes, views.features, links)
    extracting.report("Preparing for articles with few posts or none", 1)
    early = tested_early = early_views(learning, seen, views.states, cache)
    if seen is not dataset:
        features = apply_views(views.states, dataset, settings, cache, extracting.split([1, 0])[1])
        links = Links.of(dataset, links.choice)
        testing = Problem.of(settings, classes, features, links)
        tested_early = early_views(testing, dataset, views.states, cache)

    def fit_seed(seed: int) -> _Seed:
        parts = enumerate(training[seed].split([1] * len(folds.names)))
        stages = {} if seed else early
        with small_steps():
            fitted = [
                fit_fold(learning, seen, seen_folds, k, seed, stages, part) for k, part in parts
            ]
            logits = np.stack([fold.logits(testing.inputs) for fold in fitted])
        states = [
            testing.smoother.replay(start, fold.choice.smoothing, known_labels(dataset, trained))
            for fold, start, trained in zip(fitted, logits, folds.trained, strict=True)
        ]
        temperatures = [fold.choice.temperatures for fold in fitted]
        return _Seed(fitted, logits, Beliefs.stitch(states, temperatures, folds.of_article))

    def by_layer(beliefs: Beliefs) -> list[Scores]:
        predictions = beliefs.layers.argmax(2)
        return [score_folds(dataset.targets, layer, folds.of_article) for layer in predictions]

    first = fit_seed(0)
    scores = [by_layer(first.beliefs)]
    scores += [by_layer(fit_seed(seed).beliefs) for seed in range(1, settings.seeds)]

    choices = [fold.choice for fold in first.fitted]
    paper_states = [testing.smoother.replay(logits, PAPER_SMOOTHING) for logits in first.logits]
    at_layer0 = [one.temperatures[:1] for one in choices]
    paper = Beliefs.stitch(paper_states, at_layer0, folds.of_article)
    layer0 = Beliefs.stitch([*first.logits[:, None]], at_layer0, folds.of_article)
    with small_steps():
        gap = event_gap(testing, dataset) if folds.kind != "test" else None
        when_fresh = {
            stage: _measure_early(stage, tested_early[stage], first, dataset, folds)
            for stage in early
        }
    tested = folds.of_article >= 0
    predicted = first.beliefs.probabilities[tested].argmax(1)
    summary = RunSummary(
        settings=settings,
        split=folds.kind,
        classes=list(dataset.labels),
        views=list(views.features),
        left_out=views.left_out,
        view_keys=extractor.keys,
        graph=links.choice,
        connected=int(links.connected.sum()),
        copies_left_out=folds.copies_left_out,
        notes=list(folds.notes),
        device=device,
        seconds=time.perf_counter() - started,
        versions={library: version(library) for library in _LIBRARIES},
        folds=choices,
        scores=scores,
        paper_scores=by_layer(paper),
        majority=majority_scores(dataset, folds),
        confusion=confusion(dataset.targets[tested], predicted, classes).tolist(),
        log_loss=_log_loss(first.beliefs, dataset),
        log_loss_layer0=_log_loss(layer0, dataset),
        trust=measure_trust(first.beliefs.probabilities[tested], dataset.targets[tested]),
        event_gap=gap,
        early=when_fresh,
        findings=bearing_on_score(dataset, folds.of_article, folds.trained, folds.kind),
    )
    model = StoredModel(summary, _model_arrays(views, first.fitted))
    return Run(
        summary,
        dataset,
        links,
        first.beliefs,
        paper,
        first.logits,
        folds.trained,
        np.full(len(dataset), Stage.WHOLE, np.int8),
        lambda: model,
    )


def _measure_early(
    stage: Stage, early: Early, seed: _Seed, dataset: Dataset, folds: Folds
) -> Measured:
    states, temperatures = [], []
    for index, fold in enumerate(seed.fitted):
        correction, known = fold.choice.early[stage], known_labels(dataset, folds.trained[index])
        logits = fold.logits(early.inputs) + np.array(correction.offsets, np.float32)
        rows = np.flatnonzero(folds.of_article == index)
        states.append(early.replay(rows, logits, seed.logits[index], fold.choice.smoothing, known))
        temperatures.append(correction.temperatures)
    found = Beliefs.stitch(states, temperatures, folds.of_article).probabilities
    tested = folds.of_article >= 0
    return Measured(
        scores=score_folds(dataset.targets, found.argmax(1), folds.of_article),
        trust=measure_trust(found[tested], dataset.targets[tested]),
    )


def _log_loss(beliefs: Beliefs, dataset: Dataset) -> float:
    tested = beliefs.fold >= 0
    return log_loss(beliefs.probabilities[tested], dataset.targets[tested])


def _model_arrays(views: Extraction, fitted: list[FittedFold]) -> Arrays:
    model: Arrays = {}
    for name, state in views.states.items():
        model |= prefixed(f"views/{name}", state)
    for index, fold in enumerate(fitted):
        for member, network in enumerate(fold.networks):
            weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
            model |= prefixed(f"networks/{index}/{member}", weights)
    return model
