"""One fold's networks: one for each cut of its training articles."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gdmfn.arrays import Arrays, prefixed
from gdmfn.devices import halving
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import Progress
from gdmfn.training.fitting import Labelled, Problem, fit_network
from gdmfn.training.material import Learned, Material
from gdmfn.training.selection import choose_offsets
from gdmfn.training.stacking import stack
from gdmfn.views.base import Features

# On fewer, which view seems best for a new event is mostly luck.
_EVENTS_TO_WEIGH_VIEWS = 10


@dataclass(frozen=True)
class Ensemble:
    networks: list[MultiViewNetwork]
    device: str

    def by_member(self, features: Mapping[str, Features] | Inputs) -> Tensor:
        """Logits of (articles, members, classes). Their mean is layer 0."""
        inputs = features if isinstance(features, Inputs) else Inputs.of(features, self.device)
        return torch.stack([network.score(inputs) for network in self.networks], dim=1)

    def arrays(self) -> Arrays:
        weights: Arrays = {}
        for member, network in enumerate(self.networks):
            own = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
            weights |= prefixed(str(member), own)
        return weights


def fit_ensemble(
    material: Material, fold: int, seed: int, device: str, progress: Progress
) -> tuple[Learned, Ensemble]:
    settings, known, scene = material.settings, material.labels[fold], material.learning
    problem = Problem(settings, device, material.classes, scene.in_fold(fold), scene.smoothers[0])
    cuts, hidden = known.cuts, problem.hidden_part
    *training, stacking = progress.split([1] * len(cuts) + [3 * settings.linear_paths])

    def labelled(rows: np.ndarray) -> Labelled:
        return Labelled(rows, known.targets[rows])

    def trained(member: int) -> MultiViewNetwork:
        name = f"fold {fold + 1} of {len(material.labels)}"
        name += f", network {member + 1}" if len(cuts) > 1 else ""
        name += f", seed {seed}" if settings.seeds > 1 else ""
        own_seed = int(np.random.SeedSequence([seed, fold, member]).generate_state(1)[0])
        parts = labelled(cuts[member][0]), labelled(cuts[member][1])
        return halving(
            settings.batch_size,
            lambda size: fit_network(
                hidden or problem, *parts, size, own_seed, name, training[member]
            ),
        )

    networks = [trained(member) for member in range(len(cuts) if hidden else 0)]
    if settings.linear_paths:
        hidden_logits = Ensemble(networks, device).by_member(hidden.inputs) if hidden else None
        mix_only = material.split == "group" and known.events < _EVENTS_TO_WEIGH_VIEWS
        everything = labelled(known.rows)
        networks = stack(problem, everything, cuts, networks, hidden_logits, mix_only, stacking)

    ensemble = Ensemble(networks, device)
    logits, prior = ensemble.by_member(problem.inputs), np.bincount(known.targets[known.rows])
    if settings.balance_classes or settings.linear_paths:
        rows, members = known.held_out
        held = logits[rows, members].cpu().numpy()
        offsets = logits.new_tensor(choose_offsets(held, known.targets[rows], prior))
        prior = offsets.exp().cpu().numpy()
        logits += offsets
        for network in networks:
            network.offsets.copy_(offsets)
    testing = material.testing
    tested = logits if testing is scene else ensemble.by_member(testing.in_fold(fold))
    return Learned(logits, tested.mean(1).cpu().numpy(), prior), ensemble
