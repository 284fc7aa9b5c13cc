"""Training every fold and seed, and gathering them into a Run."""

import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sklearn.metrics import confusion_matrix

from gdmfn.arrays import Arrays, prefixed
from gdmfn.data.dataset import Dataset
from gdmfn.devices import choose_device, small_steps
from gdmfn.model.network import Inputs
from gdmfn.progress import SILENT, Progress
from gdmfn.settings import PAPER_SMOOTHING, Settings
from gdmfn.training.fitting import Problem
from gdmfn.training.fold import FittedFold, fit_fold
from gdmfn.training.metrics import score_folds
from gdmfn.training.run import Beliefs, Run
from gdmfn.training.smoothing import Smoother
from gdmfn.training.splits import FixedFolds, Folds, make_folds
from gdmfn.training.summary import RunSummary, Scores
from gdmfn.views.extraction import Extraction, extract, extraction_cost

# In the units of `View.cost`, so that the progress bar moves evenly.
_FOLD_COST, _FOLD_COST_THROUGH_LAYERS = 3.5, 12
_LIBRARIES = ("gdmfn", "torch", "transformers", "gensim", "scikit-learn", "numpy", "polars")


def cross_validate(
    dataset: Dataset,
    settings: Settings,
    fixed_folds: FixedFolds | None = None,
    cache: Path | None = None,
    progress: Progress = SILENT,
) -> Run:
    started = time.perf_counter()
    device = choose_device(settings.device)
    folds = make_folds(dataset, settings, fixed_folds)
    seed_cost = len(folds.names) * (
        _FOLD_COST_THROUGH_LAYERS if settings.through_layers else _FOLD_COST
    )
    costs = [extraction_cost(settings, cache)] + [seed_cost] * settings.seeds
    extracting, *training = progress.split(costs)
    views = extract(dataset, settings, cache, extracting)
    smoother = Smoother(dataset.engagements)
    inputs = Inputs.of(views.features, device)
    problem = Problem(settings, device, len(dataset.labels), views.features, inputs, smoother)

    def by_layer(beliefs: Beliefs) -> list[Scores]:
        predictions = beliefs.layers.argmax(2)
        return [score_folds(dataset.targets, layer, folds.of_article) for layer in predictions]

    def fit_seed(seed: int) -> list[FittedFold]:
        parts = training[seed].split([1] * len(folds.names))
        with small_steps():
            return [
                fit_fold(problem, dataset, folds, k, seed, part) for k, part in enumerate(parts)
            ]

    fitted = fit_seed(0)
    beliefs = _held_out(fitted, folds)
    scores = [by_layer(beliefs)]
    scores += [by_layer(_held_out(fit_seed(seed), folds)) for seed in range(1, settings.seeds)]

    paper_states = [smoother.replay(fold.logits, PAPER_SMOOTHING) for fold in fitted]
    paper = Beliefs.stitch(paper_states, [1.0] * len(fitted), folds.of_article)
    layer0 = Beliefs.stitch(
        [fold.states[:1] for fold in fitted],
        [fold.choice.temperature_layer0 for fold in fitted],
        folds.of_article,
    )
    tested = folds.of_article >= 0
    summary = RunSummary(
        settings=settings,
        split=folds.kind,
        classes=list(dataset.labels),
        views=list(views.features),
        left_out=views.left_out,
        connected=int(dataset.connected.sum()),
        copies_left_out=folds.copies_left_out,
        device=device,
        seconds=time.perf_counter() - started,
        versions={library: version(library) for library in _LIBRARIES},
        folds=[fold.choice for fold in fitted],
        scores=scores,
        paper_scores=by_layer(paper),
        majority=_majority_scores(dataset, folds),
        confusion=confusion_matrix(
            dataset.targets[tested], beliefs.probabilities[tested].argmax(1)
        ).tolist(),
        log_loss=_log_loss(beliefs, dataset),
        log_loss_layer0=_log_loss(layer0, dataset),
    )
    model = _model_arrays(views, fitted)
    fold_logits = np.stack([fold.logits for fold in fitted])
    return Run(summary, dataset, beliefs, paper.layers, fold_logits, folds.trained, lambda: model)


def _held_out(fitted: list[FittedFold], folds: Folds) -> Beliefs:
    temperatures = [fold.choice.temperature for fold in fitted]
    return Beliefs.stitch([fold.states for fold in fitted], temperatures, folds.of_article)


def _log_loss(beliefs: Beliefs, dataset: Dataset) -> float:
    tested = beliefs.fold >= 0
    return float(-np.log(beliefs.probabilities[tested, dataset.targets[tested]].clip(1e-15)).mean())


def _majority_scores(dataset: Dataset, folds: Folds) -> Scores:
    """Always answering with the commonest class among the fold's training articles."""
    commonest = [
        np.bincount(dataset.targets[folds.training_rows(fold)]).argmax()
        for fold in range(len(folds.names))
    ]
    return score_folds(dataset.targets, np.array(commonest)[folds.of_article], folds.of_article)


def _model_arrays(views: Extraction, fitted: list[FittedFold]) -> Arrays:
    model: Arrays = {}
    for name, state in views.states.items():
        model |= prefixed(f"views/{name}", state)
    for index, fold in enumerate(fitted):
        for member, network in enumerate(fold.networks):
            weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
            model |= prefixed(f"networks/{index}/{member}", weights)
    return model
