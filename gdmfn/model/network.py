"""The multi-view network of Do et al. (2021), which gives the beliefs at layer 0."""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gdmfn.model.branches import Batch, Linear, batch_of, branch_for
from gdmfn.settings import Settings
from gdmfn.views.base import Features

_GLOBAL_GENERATOR = Lock()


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
        self._dropout, self._view_dropout = settings.dropout, settings.view_dropout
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
            # Stored weights go by these names.
            self.shared.add_module("1", nn.Linear(width, settings.hidden))
            self.shared.add_module("2", nn.ReLU())
            self.shared.add_module("3", nn.Linear(settings.hidden, classes))

    @classmethod
    def seeded(
        cls, features: Mapping[str, Features], classes: int, settings: Settings, seed: int = 0
    ) -> Self:
        """On the CPU, with the caller's random numbers left as they were."""
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return cls(features, classes, settings)

    def forward(self, inputs: Inputs, noise: torch.Generator | None = None) -> Tensor:
        """Dropout applies only with `noise`, which lets networks train side by side repeatably."""
        gates = dropped(inputs.present, self._view_dropout, noise).split(1, dim=1)
        logits, hidden = [], []
        for name, values, gate in zip(self.names, inputs.values, gates, strict=True):
            if name in self.linear:
                logits.append(gate * self.linear[name](values))
            if name in self.hidden:
                states = self.hidden[name](values)
                hidden.append(gate.to(states.dtype) * states)
        if hidden:
            logits.append(self.shared(dropped(torch.cat(hidden, dim=1), self._dropout, noise)))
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
        return self(inputs)


def dropped(values: Tensor, share: float, noise: torch.Generator | None) -> Tensor:
    """Dropout. Drawing numbers is most of its cost on a CPU, so each serves four values."""
    if noise is None or not share:
        return values
    bits = torch.empty(-(-values.numel() // 4), dtype=torch.int64, device=values.device)
    draws = bits.random_(-(2**63), None, generator=noise).view(torch.int16)[: values.numel()]
    # Compared in place: a cast from bool is several times slower than one from int16.
    kept = draws.view(values.shape).ge_(int(share * 2**16) - 2**15)
    return values * kept.to(values.dtype).mul_(1 / (1 - share))
