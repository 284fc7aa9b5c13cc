"""The mean-field layers for one batch, so that the loss can be taken after them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gdmfn.graph.sparse import SparseMatrix
from gdmfn.model.mean_field import MeanField
from gdmfn.settings import Smoothing
from gdmfn.training.smoothing import Smoother


class BatchLayers:
    """A batch meets the whole graph at the cost of its own edges.

    Articles outside it keep the beliefs that they had, layer by layer, at the last `survey`
    (the historical embeddings of Fey et al. 2021). Gradients pass along the edges inside it.
    """

    def __init__(self, smoother: Smoother, smoothing: Smoothing, device: str) -> None:
        self._graph, self._device = smoother.graph(smoothing), device
        self._layers = MeanField(smoothing.coupling, smoothing.layers, smoothing.rule)
        self.pull = smoothing.coupling * self._graph.mean_strength

    def edges_within(self, rows: np.ndarray) -> SparseMatrix:
        return SparseMatrix(self._graph.block(rows, rows), self._device)

    def survey(self, logits: Tensor) -> Tensor:
        """Run the layers on all the articles, remember what each heard, and give `ln Qᵀ`."""
        *earlier, last = self._layers.states(logits, self._graph)
        self._beliefs = torch.stack(earlier).exp()
        self._votes = torch.stack([self._graph @ beliefs for beliefs in self._beliefs])
        return last

    def __call__(self, logits: Tensor, rows: Tensor, within: SparseMatrix) -> Tensor:
        history = zip(
            *(one.index_select(1, rows) for one in (self._beliefs, self._votes)), strict=True
        )
        return self._layers(logits, _BatchGraph(within, history))


@dataclass(frozen=True)
class _BatchGraph:
    """Each product is the next layer's: the remembered votes, corrected for the batch's change."""

    within: SparseMatrix
    history: Iterator[tuple[Tensor, Tensor]]

    def __matmul__(self, beliefs: Tensor, /) -> Tensor:
        remembered, votes = next(self.history)
        return votes + self.within @ (beliefs - remembered)
