"""Training one network, with early stopping."""

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gdmfn.calibration import class_weights
from gdmfn.devices import mixed_precision
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.progress import Epoch, Progress
from gdmfn.settings import Settings
from gdmfn.training.adam import Adam
from gdmfn.training.batch_layers import BatchLayers
from gdmfn.training.smoothing import Smoother
from gdmfn.views.base import Features

# A small dataset still needs enough steps between two looks at the validation loss.
# Where neighbours pull hard it needs more, to learn logits that can stand up to them.
_FEWEST_BATCHES, _BATCHES_A_PULL = (8, 48), 2
_LEAST_IMPROVEMENT = 5e-4
_LARGEST_ERROR = 0.1
# A temperature follows training, so a network is judged at its best one: being too sure is
# no reason to stop while it is still learning to rank.
_TEMPERATURES = (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5, 8)


@dataclass(frozen=True)
class Problem:
    """What a fold's networks share. It holds no labels."""

    settings: Settings
    device: str
    classes: int
    features: Mapping[str, Features]
    smoother: Smoother

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.features, self.device)

    @cached_property
    def hidden_part(self) -> "Problem | None":
        """What gradient descent trains: beside linear paths, only the views that are not sparse."""
        if not self.settings.linear_paths:
            return self
        dense = {name: one for name, one in self.features.items() if not sp.issparse(one.values)}
        if not dense:
            return None
        plain = self.settings.model_copy(update={"linear_paths": False})
        return replace(self, settings=plain, features=dense)


@dataclass(frozen=True)
class Labelled:
    rows: np.ndarray
    targets: np.ndarray


def fit_network(
    problem: Problem,
    training: Labelled,
    validation: Labelled,
    batch_size: int,
    seed: int,
    name: str,
    progress: Progress,
) -> MultiViewNetwork:
    """The network at its best epoch."""
    settings, device = problem.settings, problem.device
    network = MultiViewNetwork.seeded(problem.features, problem.classes, settings, seed).to(device)
    noise, shuffler = torch.Generator(device).manual_seed(seed), np.random.default_rng(seed)
    optimiser = Adam(network.parameters(), settings.learning_rate, settings.epsilon)
    # What is judged and kept: a moving mean, which evens out the noise of heavy dropout.
    averaged = deepcopy(network)
    weights = None
    if settings.balance_classes:
        weights = torch.from_numpy(class_weights(training.targets, problem.classes)).to(device)
    layers = None
    if settings.through_layers and settings.layers and (smoothing := settings.fixed_smoothing):
        layers = BatchLayers(problem.smoother, smoothing, device)

    def on_device(part: Labelled, which: np.ndarray | slice) -> tuple[Inputs, Tensor, Tensor]:
        rows, targets = part.rows[which], part.targets[which].astype(np.int64)
        inputs = Inputs.of(problem.features, device, rows)
        return inputs, torch.from_numpy(rows).to(device), torch.from_numpy(targets).to(device)

    def loss(logits: Tensor, targets: Tensor) -> Tensor:
        return torch.nn.functional.cross_entropy(logits, targets, weight=weights)

    def held_logits() -> Tensor:
        with mixed_precision(device):
            logits = averaged.score(problem.inputs if layers else held_inputs)
        return layers.survey(logits)[held_rows] if layers else logits

    # Batches are cut once and stay on the device; only their order changes.
    size = len(training.rows)
    fewest = int(np.clip(_BATCHES_A_PULL * layers.pull if layers else 0, *_FEWEST_BATCHES))
    count = min(size, max(fewest, math.ceil(size / batch_size)))
    cuts = np.array_split(shuffler.permutation(size), count)
    batches = [on_device(training, cut) for cut in cuts]
    edges = [layers.edges_within(training.rows[cut]) for cut in cuts] if layers else []
    held_inputs, held_rows, held_targets = on_device(validation, slice(None))

    if layers:
        held_logits()
    least_error, best_epoch, best_weights = math.inf, 0, _copy_weights(network)
    for epoch in range(1, settings.epochs + 1):
        total = torch.zeros((), device=device)
        for index in shuffler.permutation(count):
            inputs, rows, targets = batches[index]
            with mixed_precision(device):
                logits = network(inputs, noise)
            if layers:
                logits.register_hook(_clipped)
                logits = layers(logits, rows, edges[index])
            batch_loss = loss(logits, targets)
            optimiser.descend(batch_loss)
            total += batch_loss.detach()

        for mean, latest in zip(averaged.parameters(), network.parameters(), strict=True):
            mean.data.lerp_(latest.data, max(1 - settings.averaging, 1 / epoch))
        # Through the layers, a look at the validation loss costs a pass over every article.
        if layers and epoch % 2 and epoch < settings.epochs:
            continue
        held = held_logits()
        point = Epoch(name, epoch, total.item() / count, loss(held, held_targets).item())
        done = max(epoch / settings.epochs, epoch / (epoch + settings.patience))
        progress.report(f"Training {name}", done, point)
        if (error := _brier(held, held_targets, weights)) < least_error - _LEAST_IMPROVEMENT:
            least_error, best_epoch, best_weights = error, epoch, _copy_weights(averaged)
        elif epoch - best_epoch >= settings.patience:
            break
    network.load_state_dict(best_weights)
    return network


def _clipped(gradient: Tensor) -> Tensor:
    """A hub that its neighbours outvote is surely wrong, and would take over the gradient."""
    limit = _LARGEST_ERROR / len(gradient)
    return gradient.clamp(-limit, limit)


def _brier(logits: Tensor, targets: Tensor, weights: Tensor | None) -> float:
    """At its best temperature. Unlike log-loss, a few sure mistakes at hubs cannot decide it."""
    beliefs = (logits.T / logits.new_tensor(_TEMPERATURES)[:, None, None]).softmax(1)
    errors = (beliefs - torch.nn.functional.one_hot(targets, logits.shape[1]).T).square().sum(1)
    shares = torch.ones_like(errors[0]) if weights is None else weights[targets]
    return (errors @ shares / shares.sum()).min().item()


def _copy_weights(network: MultiViewNetwork) -> dict[str, Tensor]:
    return {name: value.clone() for name, value in network.state_dict().items()}
