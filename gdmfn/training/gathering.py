"""Gathering the folds' results into a Run."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from gdmfn.arrays import Arrays, prefixed
from gdmfn.data.stages import Stage
from gdmfn.settings import PAPER_SMOOTHING
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.fold import FittedFold
from gdmfn.training.ground import Ground
from gdmfn.training.material import Material
from gdmfn.training.metrics import confusion, log_loss, majority_scores, score_folds
from gdmfn.training.run import Run
from gdmfn.training.smoothing import known_labels
from gdmfn.training.stored_model import StoredModel
from gdmfn.training.summary import Measured, RunSummary, Scores
from gdmfn.training.trust import measure_trust
from gdmfn.views.extraction import Extraction

_LIBRARIES = ["gdmfn", "torch", "torch-geometric", "transformers", "gensim", "scikit-learn"]
_LIBRARIES += ["scipy", "numpy", "polars"]


def gather(
    ground: Ground,
    material: Material,
    variant: int,
    views: Extraction,
    by_seed: list[list[FittedFold]],
    facts: dict[str, Any],
) -> Run:
    """`facts` are the fields of the summary that do not come from the folds."""
    dataset, folds, settings = ground.dataset, ground.folds, material.variants[variant]
    smoother, first = material.testing.smoothers[variant], by_seed[0]
    known = [known_labels(dataset, trained) for trained in folds.trained]
    tested = folds.of_article >= 0
    targets = dataset.targets[tested]

    def held_out(fitted: list[FittedFold]) -> Beliefs:
        states = [
            smoother.replay(fold.logits, fold.choices[variant].smoothing, labels)
            for fold, labels in zip(fitted, known, strict=True)
        ]
        temperatures = [fold.choices[variant].temperatures for fold in fitted]
        return Beliefs.stitch(states, temperatures, folds.of_article)

    def by_layer(beliefs: Beliefs) -> list[Scores]:
        predictions = beliefs.layers.argmax(2)
        return [score_folds(dataset.targets, layer, folds.of_article) for layer in predictions]

    def when_fresh(stage: Stage) -> Measured:
        states, early = [], material.testing.early[stage]
        for index, (fold, choice) in enumerate(zip(first, choices, strict=True)):
            logits = fold.early[stage] + np.array(choice.early[stage].offsets, np.float32)
            rows = np.flatnonzero(folds.of_article == index)
            states.append(
                early.replay(
                    smoother.links, rows, logits, fold.logits, choice.smoothing, known[index]
                )
            )
        temperatures = [choice.early[stage].temperatures for choice in choices]
        found = Beliefs.stitch(states, temperatures, folds.of_article).probabilities
        return Measured(
            scores=score_folds(dataset.targets, found.argmax(1), folds.of_article),
            trust=measure_trust(found[tested], targets),
        )

    seeds, choices = [*map(held_out, by_seed)], [fold.choices[variant] for fold in first]
    logits, final = np.stack([fold.logits for fold in first]), seeds[0].probabilities[tested]
    at_layer0 = [choice.temperatures[:1] for choice in choices]
    paper_states = [smoother.replay(start, PAPER_SMOOTHING) for start in logits]
    paper = Beliefs.stitch(paper_states, at_layer0, folds.of_article)
    layer0 = Beliefs.stitch([*logits[:, None]], at_layer0, folds.of_article)
    summary = RunSummary(
        settings=settings,
        split=folds.kind,
        classes=list(dataset.labels),
        views=list(views.features),
        left_out=views.left_out,
        view_keys=views.keys,
        graph=smoother.links.choice,
        connected=int(smoother.links.connected.sum()),
        copies_left_out=folds.copies_left_out,
        notes=list(folds.notes),
        device=first[0].device,
        gigabytes=max(fold.gigabytes for fitted in by_seed for fold in fitted),
        versions={name: version(name) for name in _LIBRARIES}
        | {"python": platform.python_version()},
        folds=choices,
        scores=[*map(by_layer, seeds)],
        paper_scores=by_layer(paper),
        majority=majority_scores(dataset, folds),
        confusion=confusion(targets, final.argmax(1), material.classes).tolist(),
        log_loss=log_loss(final, targets),
        log_loss_layer0=log_loss(layer0.probabilities[tested], targets),
        trust=measure_trust(final, targets),
        early={stage: when_fresh(stage) for stage in first[0].early},
        **facts,
    )
    model = StoredModel(summary, _model_arrays(views, first)) if settings.keeps_model else None
    return Run(
        summary,
        dataset,
        smoother.links,
        seeds[0],
        paper,
        logits,
        folds.trained,
        np.full(len(dataset), Stage.WHOLE, np.int8),
        (lambda: model) if model else None,
        np.stack([one.layers[-1].argmax(1) for one in seeds]).astype(np.int16),
    )


def _model_arrays(views: Extraction, fitted: list[FittedFold]) -> Arrays:
    model: Arrays = {}
    for name, state in views.states.items():
        model |= prefixed(f"views/{name}", state)
    for index, fold in enumerate(fitted):
        model |= prefixed(f"networks/{index}", fold.weights)
    return model
