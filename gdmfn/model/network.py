"""The multi-view network of Do et al. (2021), which gives the beliefs at layer 0."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gdmfn.model.branches import Batch, Linear, batch_of, branch_for
from gdmfn.settings import Settings
from gdmfn.views.base import Features


@dataclass(frozen=True)
class Inputs:
    """Some articles on a device: each view's values, and a mask of (articles, views)."""

    values: list[Batch]
    present: Tensor

    @classmethod
    def of(
        cls, features: Mapping[str, Features], device: str, rows: np.ndarray | slice = slice(None)
    ) -> Self:
        values = [batch_of(view, rows, device) for view in features.values()]
        present = np.stack([view.present[rows] for view in features.values()], axis=1)
        return cls(values, torch.from_numpy(present).float().to(device))


class MultiViewNetwork(nn.Module):
    """A branch for each view, then a hidden layer for them all, then a logit for each class.

    With `linear_paths`, views also add straight to the logits, and sparse ones only so: on so many
    features and so few articles, a hidden layer is slower and less accurate. An absent view
    adds nothing.
    """

    offsets: Tensor

    def __init__(self, features: Mapping[str, Features], classes: int, settings: Settings) -> None:
        super().__init__()
        self.names = list(features)
        self.register_buffer("offsets", torch.zeros(classes))
        self.view_dropout = nn.Dropout(settings.view_dropout)
        self.linear, self.hidden = nn.ModuleDict(), nn.ModuleDict()
        width = 0
        for name, view in features.items():
            if settings.linear_paths and view.items is None:
                self.linear[name] = Linear(view.values.shape[1], classes, spread=0)
            if not (settings.linear_paths and sp.issparse(view.values)):
                self.hidden[name] = branch = branch_for(name, view, settings.hidden)
                width += branch.outputs
        self.shared = nn.Sequential()
        if self.hidden:
            self.shared += nn.Sequential(
                nn.Dropout(settings.dropout),
                nn.Linear(width, settings.hidden),
                nn.ReLU(),
                nn.Linear(settings.hidden, classes),
            )

    def forward(self, inputs: Inputs) -> Tensor:
        gates = self.view_dropout(inputs.present).split(1, dim=1)
        logits, hidden = [], []
        for name, values, gate in zip(self.names, inputs.values, gates, strict=True):
            if name in self.linear:
                logits.append(gate * self.linear[name](values))
            if name in self.hidden:
                hidden.append(gate * self.hidden[name](values))
        if hidden:
            logits.append(self.shared(torch.cat(hidden, dim=1)))
        return torch.stack(logits).sum(0) + self.offsets

    @torch.no_grad()
    def take_hidden(self, other: "MultiViewNetwork", weight: Tensor) -> None:
        """Take over another network's hidden layers, with their logits multiplied by `weight`."""
        self.hidden, self.shared = other.hidden, other.shared
        for parameter in self.shared[-1].parameters():
            parameter.mul_(weight)

    @torch.no_grad()
    def score(self, inputs: Inputs) -> Tensor:
        """Logits without dropout or gradients."""
        return self.eval()(inputs)
