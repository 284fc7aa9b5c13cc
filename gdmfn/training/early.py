"""Calibrating and scoring a model on articles as they are when fresh.

A network that is used to whole threads would read a missing one as news in itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gdmfn.calibration import fit_temperature
from gdmfn.data.stages import Stage
from gdmfn.graph.links import Links
from gdmfn.settings import Smoothing
from gdmfn.training.correction import learn_correction
from gdmfn.training.smoothing import Smoother
from gdmfn.training.summary import Correction
from gdmfn.training.validation import Validation
from gdmfn.views.base import Features
from gdmfn.views.registry import view_class


@dataclass(frozen=True)
class Early:
    """All the articles at one earlier stage."""

    features: Mapping[str, Features]
    engagements: sp.csr_array

    def replay(
        self,
        links: Links,
        rows: np.ndarray,
        early_logits: np.ndarray,
        whole_logits: np.ndarray,
        smoothing: Smoothing,
        known: np.ndarray,
    ) -> np.ndarray:
        """The layers, where `rows` are fresh and every other article has its whole thread."""
        fresh = np.isin(np.arange(len(known)), rows)[:, None]
        if smoothing.layers and links.choice.kind == "users":
            mixed = sp.csr_array(self.engagements * fresh + links.matrix * ~fresh)
            mixed.eliminate_zeros()
            links = replace(links, matrix=mixed)
        return Smoother(links).replay(np.where(fresh, early_logits, whole_logits), smoothing, known)


def as_available(features: Mapping[str, Features], stages: np.ndarray) -> dict[str, Features]:
    """Views that need a whole thread are absent for the articles that are still fresh."""
    return {
        name: replace(view, present=view.present & (stages == Stage.WHOLE))
        if view_class(name).needs == "thread"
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
            validation.smoother.links,
            own,
            logits[:, member] + offsets,
            whole[:, member],
            smoothing,
            known[:, member],
        )[:, own]
    temperatures = [fit_temperature(layer, targets) for layer in layers]
    return Correction(offsets=offsets.tolist(), temperatures=temperatures)
