"""What a fold may judge its choices by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from gdmfn.calibration import fit_temperature, log_losses
from gdmfn.settings import Smoothing
from gdmfn.training.smoothing import Smoother


@dataclass(frozen=True)
class Validation:
    """A fold's validation articles, each judged by the network that did not train on it.

    Attributes:
        logits: (articles, members, classes).
        known: the same shape; one-hot for the articles that each member trained on.
        rows, members, targets: for each validation article, where it is, whose it is, its class.
        grouped: whether each member's articles are whole groups.
        prior: how common the logits take each class to be, in any unit.
    """

    smoother: Smoother
    logits: Tensor
    known: Tensor
    rows: np.ndarray
    members: np.ndarray
    targets: np.ndarray
    grouped: bool
    prior: np.ndarray

    def layers(self, smoothing: Smoothing) -> list[np.ndarray]:
        """`ln Q` of the validation articles at every layer."""
        states = self.smoother.states(self.logits, smoothing, self.known)
        return [self._held(state) for state in states]

    def votes(self, form: Smoothing) -> np.ndarray:
        """What each hears in the first layer: `A · Q⁰`."""
        beliefs = self.logits.softmax(-1)
        if form.clamp:
            beliefs = torch.where(self.known.any(-1, keepdim=True), self.known, beliefs)
        return self._held((self.smoother.graph(form) @ beliefs.flatten(1)).view(beliefs.shape))

    def _held(self, values: Tensor) -> np.ndarray:
        return values[self.rows, self.members].cpu().numpy()

    @cached_property
    def balance(self) -> np.ndarray:
        """Weights by article that match `prior`, so that merely favouring a class gains nothing."""
        weights = (self.prior[self.targets] / np.bincount(self.targets)[self.targets]).astype("f4")
        return weights / weights.mean()

    def losses(self, outputs: np.ndarray) -> np.ndarray:
        """Each article's weighted log-loss, at the best temperature for them all."""
        temperature = fit_temperature(outputs, self.targets, self.balance)
        return self.balance * log_losses(outputs / temperature, self.targets)
