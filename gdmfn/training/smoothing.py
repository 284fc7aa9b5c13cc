"""Running the mean-field layers as a `Smoothing` describes them."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from gdmfn.data.dataset import Dataset
from gdmfn.graph.links import Links
from gdmfn.graph.operators import EdgeGraph, GraphOperator, SharedUserGraph
from gdmfn.model.mean_field import MeanField
from gdmfn.settings import Smoothing


class Smoother:
    """One set of links, with each form of its graph prepared once."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self._graphs: dict[tuple[bool, str], GraphOperator] = {}

    def __reduce__(self) -> tuple[type, tuple[Links]]:
        """Only the links travel to another process."""
        return type(self), (self.links,)

    def graph(self, smoothing: Smoothing) -> GraphOperator:
        key = damp, normalise = smoothing.damp_prolific, smoothing.normalise
        if key not in self._graphs:
            self._graphs[key] = (
                SharedUserGraph(self.links.matrix, damp, normalise=normalise)
                if (listed := self.links.listed(damp)) is None
                else EdgeGraph(listed, normalise=normalise)
            )
        return self._graphs[key]

    def steps(
        self,
        logits: Tensor,
        smoothing: Smoothing,
        known: Tensor | None = None,
        couplings: Tensor | None = None,
    ) -> Iterator[Tensor]:
        """`ln Q` at every layer. `known` counts only if the smoothing clamps."""
        coupling = smoothing.coupling if couplings is None else couplings
        costs = logits.new_tensor(smoothing.compatibility) if smoothing.compatibility else None
        layers = MeanField(coupling, smoothing.layers, smoothing.rule, costs)
        return layers.states(logits, self.graph(smoothing), known if smoothing.clamp else None)

    def states(self, logits: Tensor, smoothing: Smoothing, known: Tensor | None) -> list[Tensor]:
        return list(self.steps(logits, smoothing, known))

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
