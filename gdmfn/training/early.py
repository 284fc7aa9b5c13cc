"""Calibrating and scoring a model on articles as they are when fresh.

A network that is used to whole threads would read a missing one as news in itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.calibration import fit_temperature
from gdmfn.data.dataset import Dataset
from gdmfn.data.stages import Stage, at_stage, earlier_stages
from gdmfn.graph.links import Links
from gdmfn.model.network import Inputs
from gdmfn.progress import SILENT
from gdmfn.settings import Smoothing
from gdmfn.training.correction import learn_correction
from gdmfn.training.fitting import Problem
from gdmfn.training.smoothing import Smoother
from gdmfn.training.summary import Correction
from gdmfn.training.validation import Validation
from gdmfn.views.base import Features
from gdmfn.views.extraction import apply_views
from gdmfn.views.registry import VIEWS


@dataclass(frozen=True)
class Early:
    """All the articles at one earlier stage. Only `links` is that of their whole threads."""

    inputs: Inputs
    engagements: sp.csr_array
    links: Links

    def replay(
        self,
        rows: np.ndarray,
        early_logits: np.ndarray,
        whole_logits: np.ndarray,
        smoothing: Smoothing,
        known: np.ndarray,
    ) -> np.ndarray:
        """The layers, where `rows` are fresh and every other article has its whole thread."""
        fresh, links = np.isin(np.arange(len(known)), rows)[:, None], self.links
        if smoothing.layers and links.choice.kind == "users":
            mixed = sp.csr_array(self.engagements * fresh + links.matrix * ~fresh)
            mixed.eliminate_zeros()
            links = replace(links, matrix=mixed)
        return Smoother(links).replay(np.where(fresh, early_logits, whole_logits), smoothing, known)


def early_views(
    problem: Problem, dataset: Dataset, states: Mapping[str, Arrays], cache: Path | None
) -> dict[Stage, Early]:
    changing = {name: state for name, state in states.items() if VIEWS[name].needs == "posts"}
    found = {}
    for stage in earlier_stages(dataset):
        fresh = at_stage(dataset, stage)
        changed = apply_views(changing, fresh, problem.settings, cache, SILENT)
        features = as_available({**problem.features, **changed}, np.full(len(dataset), stage))
        engagements = fresh.engagements_of(dataset.users["id"])
        found[stage] = Early(
            Inputs.of(features, problem.device), engagements, problem.smoother.links
        )
    return found


def as_available(features: Mapping[str, Features], stages: np.ndarray) -> dict[str, Features]:
    """Views that need a whole thread are absent for the articles that are still fresh."""
    return {
        name: replace(view, present=view.present & (stages == Stage.WHOLE))
        if VIEWS[name].needs == "thread"
        else view
        for name, view in features.items()
    }


def fit_correction(
    validation: Validation, early: Early, logits: np.ndarray, smoothing: Smoothing
) -> Correction:
    """`logits` is each member's at that stage, (articles, members, classes)."""
    rows, members, targets = validation.rows, validation.members, validation.targets
    (offsets,) = learn_correction(
        logits[rows, members], np.ones((len(rows), 1)), targets, validation.balance
    ).astype(np.float32)
    whole, known = validation.logits.cpu().numpy(), validation.known.cpu().numpy()
    layers = np.zeros((smoothing.layers + 1, len(rows), len(offsets)))
    for member in np.unique(members):
        own = rows[members == member]
        layers[:, members == member] = early.replay(
            own, logits[:, member] + offsets, whole[:, member], smoothing, known[:, member]
        )[:, own]
    temperatures = [fit_temperature(layer, targets) for layer in layers]
    return Correction(offsets=offsets.tolist(), temperatures=temperatures)
