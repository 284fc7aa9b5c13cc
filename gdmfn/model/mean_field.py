"""Mean-field layers over a graph of articles."""

from collections.abc import Iterator
from typing import Protocol, get_args

import torch
from torch import Tensor, nn

from gdmfn.errors import UserError
from gdmfn.settings import Rule


class Graph(Protocol):
    """Anything that multiplies beliefs by `A`."""

    def __matmul__(self, beliefs: Tensor, /) -> Tensor: ...


class MeanField(nn.Module):
    """The layers of Do et al. (2021), "Context-Aware Deep Markov Random Fields for Fake News
    Detection", to put after any classifier:

        paper (Eq. 4):     Qᵗ = softmax(ln Qᵗ⁻¹ − λ · A · Qᵗ⁻¹ · M)
        anchored (Eq. 3):  Qᵗ = softmax(ln Q⁰   − λ · A · Qᵗ⁻¹ · M)

    Args:
        coupling: `λ`. A tensor is broadcast against the logits, and a Parameter is learned.
        layers: `T`.
        rule: which of the two equations.
        compatibility: `M`, (classes, classes): the cost of a neighbour in the row's class to an
            article in the column's. By default `1 − I`. A Parameter is learned.
    """

    coupling: float | Tensor
    compatibility: Tensor | None

    def __init__(
        self,
        coupling: float | Tensor = 0.05,
        layers: int = 5,
        rule: Rule = "paper",
        compatibility: Tensor | None = None,
    ) -> None:
        super().__init__()
        if rule not in get_args(Rule):
            raise UserError(f"There is no rule '{rule}'. Use 'paper' or 'anchored'.")
        if layers < 0:
            raise UserError(f"There cannot be {layers} layers. Use 0 or more.")
        self.layers, self.rule = layers, rule
        for name, value in (("coupling", coupling), ("compatibility", compatibility)):
            if isinstance(value, Tensor) and not isinstance(value, nn.Parameter):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def forward(self, logits: Tensor, graph: Graph, known: Tensor | None = None) -> Tensor:
        """`ln Qᵀ`, in the shape of `logits`. See `states`."""
        *_, last = self.states(logits, graph, known)
        return last

    def states(self, logits: Tensor, graph: Graph, known: Tensor | None = None) -> Iterator[Tensor]:
        """Yield `ln Q⁰` to `ln Qᵀ`.

        Args:
            logits: (articles, ..., classes), with `Q⁰ = softmax(logits)`. Dimensions in the middle
                are independent problems on the same graph.
            graph: `A`, as an operator or as a dense or sparse tensor.
            known: broadcasts against `logits`; one-hot for a clamped article and zero for the
                rest. A clamped article passes on its label instead of its belief. That label
                echoes back to it from layer 2, so never score a clamped article.
        """
        start = state = logits.log_softmax(-1)
        unclamped = None if known is None else 1 - known.sum(-1, keepdim=True)
        yield state
        for _ in range(self.layers):
            beliefs = state.exp()
            if known is not None and unclamped is not None:
                beliefs = torch.addcmul(known, unclamped, beliefs)
            votes = (graph @ beliefs.flatten(1)).reshape(beliefs.shape)
            # With M = 1 − I the cost is a constant minus the votes, and softmax ignores constants.
            pull = votes if self.compatibility is None else -votes @ self.compatibility
            unary = state if self.rule == "paper" else start
            state = (unary + self.coupling * pull).log_softmax(-1)
            yield state
