"""What happens to a specimen from layer to layer, in numbers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from torch import Tensor

from gdmfn.calibration import is_unsure
from gdmfn.graph.operators import GraphOperator
from gdmfn.lab.specimen import Specimen
from gdmfn.settings import Smoothing
from gdmfn.training.metrics import log_loss, scores

# An article oscillates if its call changed this often within so many layers.
_FLIPS, _WITHIN_LAYERS = 3, 6


@dataclass(frozen=True)
class Course:
    """The held-out beliefs as the layers left them, with no temperature.

    Attributes:
        called, belief, unsure: (layers + 1, articles).
        measures: each by layer. `fixed` and `broken` count against layer 0.
        shares: (layers + 1, classes), how many of the scored articles are called each class.
    """

    classes: list[str]
    has_edges: bool
    scored: int
    called: np.ndarray
    belief: np.ndarray
    unsure: np.ndarray
    measures: dict[str, np.ndarray]
    shares: np.ndarray

    @property
    def layers(self) -> int:
        return len(self.called) - 1

    @property
    def macro_f1(self) -> np.ndarray:
        return self.measures["macro_f1"]

    def table(self) -> pl.DataFrame:
        shares = {
            f"share_{name}": one for name, one in zip(self.classes, self.shares.T, strict=True)
        }
        return pl.DataFrame(self.measures | shares).with_row_index("layer")

    def figures(self) -> dict[str, object]:
        """As `gdmfn smooth --json` prints them."""
        by_layer = {f"{name}_by_layer": one.tolist() for name, one in self.measures.items()}
        return {"classes": self.classes, **by_layer, "class_shares_by_layer": self.shares.tolist()}


def follow(specimen: Specimen, smoothing: Smoothing | None) -> Course:
    """The mean-field layers' course. `None` is each fold's own smoothing."""
    damp = bool(smoothing and smoothing.damp_prolific)
    return measure(specimen, specimen.states(smoothing), damp)


def measure(specimen: Specimen, states: Iterable[Tensor], damp_prolific: bool = False) -> Course:
    """`states` is `ln Q` at every layer, each of (articles, folds, classes)."""
    graph = specimen.smoother.graph(Smoothing(damp_prolific=damp_prolific))
    rows, classes = specimen.scored, len(specimen.classes)
    targets = specimen.dataset.targets[rows]
    calls, sureness, unsure, losses, likeness = [], [], [], [], []
    for state in states:
        held = specimen.held_out(state).softmax(-1)
        most, call = held.max(-1)
        calls.append(call.numpy().astype(np.int16))
        sureness.append(most.numpy())
        unsure.append(is_unsure(held.numpy()))
        losses.append(log_loss(held.numpy()[rows], targets))
        likeness.append(_likeness(graph, state.exp()))
    called, belief = np.stack(calls), np.stack(sureness)
    judged = called[:, rows]
    right, found = judged == targets, scores(targets, judged, specimen.fold[rows])
    flips = np.cumsum(np.diff(judged, axis=0, prepend=judged[:1]) != 0, axis=0, dtype=np.int8)
    lately = flips - flips[(np.arange(len(flips)) - _WITHIN_LAYERS).clip(0)]
    agreement, energy = np.array(likeness).T
    measures = {
        "macro_f1": found["macro_f1"],
        "accuracy": found["accuracy"],
        "log_loss": np.array(losses),
        "confidence": belief[:, rows].mean(1, dtype=float),
        "agreement": agreement,
        "dirichlet_energy": energy,
        "fixed": (right & ~right[0]).sum(1),
        "broken": (~right & right[0]).sum(1),
        "changed": (judged != judged[0]).sum(1),
        "oscillating": (lately >= _FLIPS).sum(1),
    }
    shares = np.stack([np.bincount(layer, minlength=classes) for layer in judged]) / len(rows)
    return Course(
        specimen.classes,
        bool(graph.degrees.any()),
        len(rows),
        called,
        belief,
        np.stack(unsure),
        measures,
        shares,
    )


def _likeness(graph: GraphOperator, beliefs: Tensor) -> tuple[float, float]:
    """The share of edge weight between equal calls, and the mean `½‖qᵢ − qⱼ‖²` over it.

    Beliefs stitched from several folds are not one state, so these are taken in each and averaged.
    """
    if not (total := graph.degrees.sum() * beliefs.shape[1]):
        return 0.0, 0.0
    calls = torch.zeros_like(beliefs).scatter_(-1, beliefs.max(-1, keepdim=True).indices, 1)
    calls, beliefs = calls.flatten(1), beliefs.flatten(1)
    degrees = torch.from_numpy(graph.degrees).float()[:, None]
    agreement = (calls * (graph @ calls)).sum().item() / total
    energy = (beliefs * (degrees * beliefs - graph @ beliefs)).sum().item() / total
    return min(agreement, 1.0), max(energy, 0.0)
