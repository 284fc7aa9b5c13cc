"""One fold's model: its networks, its smoothing and its temperature."""

from dataclasses import dataclass

import numpy as np
import torch

from gdmfn.calibration import fit_temperature
from gdmfn.data.dataset import Dataset
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import Progress
from gdmfn.training.fitting import Labelled, Problem, fit_network
from gdmfn.training.selection import NO_SMOOTHING, Validation, choose_offsets, choose_smoothing
from gdmfn.training.smoothing import known_labels
from gdmfn.training.splits import Folds, validation_parts
from gdmfn.training.summary import FoldChoice


@dataclass(frozen=True)
class FittedFold:
    networks: list[MultiViewNetwork]
    choice: FoldChoice

    def logits(self, inputs: Inputs) -> np.ndarray:
        """Layer 0: the mean of the networks' logits."""
        return torch.stack([one.score(inputs) for one in self.networks]).mean(0).cpu().numpy()


def fit_fold(
    problem: Problem, dataset: Dataset, folds: Folds, fold: int, seed: int, progress: Progress
) -> FittedFold:
    """The only labels read are those of the fold's training rows."""
    rows = folds.training_rows(fold)
    settings = problem.settings
    cuts = validation_parts(dataset, folds, fold, settings.members, settings.validation_share)
    trained_on, parts = zip(*cuts, strict=True)
    *training_progress, choosing = progress.split([1] * len(parts) + [0.5])

    def labelled(rows: np.ndarray) -> Labelled:
        return Labelled(rows, dataset.targets[rows])

    networks = []
    for member, part in enumerate(parts):
        name = f"fold {fold + 1} of {len(folds.names)}"
        name += f", network {member + 1}" if len(parts) > 1 else ""
        name += f", seed {seed}" if problem.settings.seeds > 1 else ""
        torch.manual_seed(int(np.random.SeedSequence([seed, fold, member]).generate_state(1)[0]))
        training = labelled(trained_on[member])
        networks.append(
            fit_network(problem, training, labelled(part), name, training_progress[member])
        )

    member_logits = torch.stack([network.score(problem.inputs) for network in networks], dim=1)
    held = labelled(np.concatenate(parts))
    members = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    if problem.settings.balance_classes:
        held_logits = member_logits[held.rows, members].cpu().numpy()
        sizes = np.bincount(dataset.targets[rows])
        offsets = member_logits.new_tensor(choose_offsets(held_logits, held.targets, sizes))
        member_logits += offsets
        for network in networks:
            network.offsets.copy_(offsets)
    validation = Validation(
        problem.smoother,
        member_logits,
        torch.from_numpy(np.stack([known_labels(dataset, one) for one in trained_on], axis=1)).to(
            problem.device
        ),
        held.rows,
        members,
        held.targets,
        grouped=folds.kind == "group",
    )
    smoothing = choose_smoothing(validation, problem.settings, choosing)
    choice = FoldChoice(
        name=folds.names[fold],
        smoothing=smoothing,
        temperature=fit_temperature(validation.outputs(smoothing), held.targets),
        temperature_layer0=fit_temperature(validation.outputs(NO_SMOOTHING), held.targets),
    )
    return FittedFold(networks, choice)
