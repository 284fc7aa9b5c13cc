"""One fold's model: its networks, its smoothing and its temperature."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gdmfn.calibration import fit_temperature
from gdmfn.data.dataset import Dataset
from gdmfn.data.stages import Stage
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import Progress
from gdmfn.training.early import Early, fit_correction
from gdmfn.training.fitting import Labelled, Problem, fit_network
from gdmfn.training.metrics import score
from gdmfn.training.selection import choose_offsets, choose_smoothing
from gdmfn.training.smoothing import known_labels
from gdmfn.training.splits import Folds, validation_parts
from gdmfn.training.stacking import stack
from gdmfn.training.summary import FoldChoice
from gdmfn.training.validation import Validation

# On fewer, which view seems best for a new event is mostly luck.
_EVENTS_TO_WEIGH_VIEWS = 10


@dataclass(frozen=True)
class FittedFold:
    networks: list[MultiViewNetwork]
    choice: FoldChoice

    def logits(self, inputs: Inputs) -> np.ndarray:
        """Layer 0: the mean of the networks' logits."""
        return _by_member(self.networks, inputs).mean(1).cpu().numpy()


def fit_fold(
    problem: Problem,
    dataset: Dataset,
    folds: Folds,
    fold: int,
    seed: int,
    early: Mapping[Stage, Early],
    progress: Progress,
) -> FittedFold:
    """The only labels read are those of the fold's training rows."""
    rows, settings = folds.training_rows(fold), problem.settings
    cuts = validation_parts(dataset, folds, fold, settings.members, settings.validation_share)
    *training, stacking, choosing = progress.split([1] * len(cuts) + [3 * settings.linear_paths, 1])

    def labelled(rows: np.ndarray) -> Labelled:
        return Labelled(rows, dataset.targets[rows])

    networks, hidden = [], problem.hidden_part
    for member, (trained_on, held_out) in enumerate(cuts if hidden else []):
        name = f"fold {fold + 1} of {len(folds.names)}"
        name += f", network {member + 1}" if len(cuts) > 1 else ""
        name += f", seed {seed}" if settings.seeds > 1 else ""
        torch.manual_seed(int(np.random.SeedSequence([seed, fold, member]).generate_state(1)[0]))
        parts = labelled(trained_on), labelled(held_out)
        networks.append(fit_network(hidden or problem, *parts, name, training[member]))
    if settings.linear_paths:
        hidden_logits = _by_member(networks, hidden.inputs) if hidden else None
        events = dataset.articles["group"].gather(rows).n_unique()
        mix_only = folds.kind == "group" and events < _EVENTS_TO_WEIGH_VIEWS
        networks = stack(problem, labelled(rows), cuts, networks, hidden_logits, mix_only, stacking)

    logits = _by_member(networks, problem.inputs)
    held = labelled(np.concatenate([held_out for _, held_out in cuts]))
    members = np.repeat(np.arange(len(cuts)), [len(held_out) for _, held_out in cuts])
    prior = np.bincount(dataset.targets[rows])
    if settings.balance_classes or settings.linear_paths:
        held_logits = logits[held.rows, members].cpu().numpy()
        offsets = logits.new_tensor(choose_offsets(held_logits, held.targets, prior))
        prior = offsets.exp().cpu().numpy()
        logits += offsets
        for network in networks:
            network.offsets.copy_(offsets)
    known = np.stack([known_labels(dataset, trained_on) for trained_on, _ in cuts], axis=1)
    validation = Validation(
        problem.smoother,
        logits,
        torch.from_numpy(known).to(problem.device),
        held.rows,
        members,
        held.targets,
        grouped=folds.kind == "group",
        prior=prior,
    )
    smoothing = choose_smoothing(validation, settings, choosing)
    layers = validation.layers(smoothing)
    choice = FoldChoice(
        name=folds.names[fold],
        smoothing=smoothing,
        temperatures=[fit_temperature(layer, held.targets) for layer in layers],
        validation_macro_f1=score(held.targets, layers[-1].argmax(1)).macro_f1,
        early={
            stage: fit_correction(
                validation, one, _by_member(networks, one.inputs).cpu().numpy(), smoothing
            )
            for stage, one in early.items()
        },
    )
    return FittedFold(networks, choice)


def _by_member(networks: list[MultiViewNetwork], inputs: Inputs) -> Tensor:
    """Logits of (articles, members, classes)."""
    return torch.stack([network.score(inputs) for network in networks], dim=1)
