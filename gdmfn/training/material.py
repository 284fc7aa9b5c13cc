"""All that a fold's training needs, in a form that can be sent to another process or computer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

from gdmfn.data.stages import Stage
from gdmfn.settings import Settings, SplitKind
from gdmfn.training.early import Early
from gdmfn.training.smoothing import Smoother
from gdmfn.views.base import Features

Cuts = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Scene:
    """Some articles' features, whole and at earlier stages, and a graph for each variant."""

    features: Mapping[str, Features]
    early: Mapping[Stage, Early]
    smoothers: list[Smoother]

    def in_fold(self, fold: int) -> dict[str, Features]:
        return {name: view.in_fold(fold) for name, view in self.features.items()}


@dataclass(frozen=True)
class FoldLabels:
    """One fold's labelled `rows` of the learning scene, cut into training and validation.

    `targets` is for every row of that scene, and is −1 wherever the fold may not know it.
    """

    name: str
    rows: np.ndarray
    cuts: Cuts
    targets: np.ndarray
    events: int

    @property
    def held_out(self) -> tuple[np.ndarray, np.ndarray]:
        """All the cuts' validation rows, and the cut that each is of."""
        held = [rows for _, rows in self.cuts]
        return np.concatenate(held), np.arange(len(held)).repeat([*map(len, held)])


@dataclass(frozen=True)
class Material:
    """The `variants` differ only in what follows training, so they share their networks.

    Attributes:
        learning: what training sees. Under the time split, that is only the past.
        testing: all the articles. `places` is where the learning scene's are among them.
        given: (folds, articles, classes), logits from outside that take the place of a model.
    """

    variants: list[Settings]
    split: SplitKind
    classes: int
    learning: Scene
    testing: Scene
    places: np.ndarray
    labels: list[FoldLabels]
    given: np.ndarray | None = None

    @property
    def settings(self) -> Settings:
        return self.variants[0]


@dataclass(frozen=True)
class Learned:
    """What any kind of model gives for one fold.

    Attributes:
        by_member: (learning articles, cuts, classes), logits after training on each cut.
        logits: (testing articles, classes), layer 0.
        prior: how common those take each class to be, in any unit.
    """

    by_member: torch.Tensor
    logits: np.ndarray
    prior: np.ndarray
