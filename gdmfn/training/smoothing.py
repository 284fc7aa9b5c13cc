"""Running the mean-field layers as a `Smoothing` describes them."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gdmfn.data.dataset import Dataset
from gdmfn.graph.operators import GraphOperator, SharedUserGraph
from gdmfn.model.mean_field import MeanField
from gdmfn.settings import Smoothing


class Smoother:
    """One set of engagements, with each form of its graph prepared once."""

    def __init__(self, engagements: sp.csr_array) -> None:
        self._engagements = engagements
        self._graphs: dict[tuple[bool, str], GraphOperator] = {}

    def extended(self, rows: sp.csr_array) -> "Smoother":
        """With new articles, as `SharedUserGraph.extended` takes them."""
        return Smoother(SharedUserGraph(self._engagements).extended(rows).engagements)

    def graph(self, smoothing: Smoothing) -> GraphOperator:
        key = smoothing.damp_prolific, smoothing.normalise
        if key not in self._graphs:
            self._graphs[key] = SharedUserGraph(self._engagements, key[0], normalise=key[1])
        return self._graphs[key]

    def states(
        self,
        logits: Tensor,
        smoothing: Smoothing,
        known: Tensor | None = None,
        couplings: Tensor | None = None,
    ) -> list[Tensor]:
        """`ln Q` at every layer. `known` counts only if the smoothing clamps."""
        coupling = smoothing.coupling if couplings is None else couplings
        layers = MeanField(coupling, smoothing.layers, smoothing.rule)
        return list(
            layers.states(logits, self.graph(smoothing), known if smoothing.clamp else None)
        )

    def replay(
        self, logits: np.ndarray, smoothing: Smoothing, known: np.ndarray | None = None
    ) -> np.ndarray:
        """`states` on the CPU, as one array: (layers + 1, articles, classes)."""
        clamped = None if known is None else torch.from_numpy(known)
        return torch.stack(self.states(torch.from_numpy(logits), smoothing, clamped)).numpy()


def known_labels(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """One-hot for `rows`, which are indices or a mask, and zero for every other article."""
    known = np.zeros((len(dataset), len(dataset.labels)), np.float32)
    known[rows, dataset.targets[rows]] = 1
    return known
