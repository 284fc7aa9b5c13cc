"""Linear paths beside the hidden layers, each weighed by how well it does on held-out articles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor

from gdmfn.calibration import class_weights
from gdmfn.model.network import MultiViewNetwork
from gdmfn.progress import Progress
from gdmfn.training.fitting import Labelled, Problem
from gdmfn.training.ridge import designs_of, fit_ridges

# From nearly memorising, which wins within an event, to little more than the classes' means,
# which wins on a new one.
PENALTIES = (0.1, 0.6, 3.5, 20)
# A prior on the paths' weights, in articles: few articles then spread their trust over many paths.
_CAUTION = 0.5


@dataclass(frozen=True)
class _Path:
    """Ridge fits to a `mix` of views, as (articles, members, penalties, classes)."""

    mix: dict[str, float]
    duals: Tensor
    outputs: Tensor


def stack(
    problem: Problem,
    labelled: Labelled,
    cuts: Sequence[tuple[np.ndarray, np.ndarray]],
    hidden: Sequence[MultiViewNetwork],
    hidden_logits: Tensor | None,
    mix_only: bool,
    progress: Progress,
) -> list[MultiViewNetwork]:
    """A network for each cut of `labelled` into training and validation rows.

    `hidden` is each cut's trained hidden layers, if any view has them, and `hidden_logits` their
    (articles, members, classes). With `mix_only`, the views get no paths of their own.
    """
    rows, device, classes = labelled.rows, problem.device, problem.classes
    designs = designs_of(problem.features, rows, device)
    trained = np.array([np.isin(rows, training) for training, _ in cuts])
    member, held = np.nonzero([np.isin(rows, validation) for _, validation in cuts])
    targets = labelled.targets[held]

    def fitted(mix: dict[str, float]) -> _Path:
        progress.report("Fitting the linear paths", len(paths) / (2 * len(designs)))
        shares = {designs[name]: share for name, share in mix.items()}
        return _Path(
            mix, *fit_ridges(shares, labelled.targets, trained, PENALTIES, classes, device)
        )

    def held_out(path: _Path) -> np.ndarray:
        return path.outputs[held, member].cpu().numpy()

    paths: list[_Path] = []
    for name in designs:
        paths.append(fitted({name: 1.0}))
    # One more path sees the views together, each as loud as it is useful alone.
    skills = np.array([_skill(held_out(path), targets) for path in paths])
    if np.count_nonzero(skills) > 1:
        shares = zip(designs, (skills / skills.sum()).tolist(), strict=True)
        paths.append(fitted({name: share for name, share in shares if share}))
        paths = paths[-1:] if mix_only else paths

    candidates = [held_out(path) for path in paths]
    if hidden_logits is not None:
        candidates.append(hidden_logits[rows[held], member, None].cpu().numpy())
    votes = np.concatenate(candidates, axis=1)

    networks = []
    for index in range(len(cuts)):
        # Weighed on the other members' articles, so that its own still tell how good it is.
        others = ~np.isin(held, held[member == index])
        judges = others if len(np.unique(targets[others])) == classes else slice(None)
        trust = torch.from_numpy(_weigh(votes[judges], targets[judges])).float().to(device)
        network = MultiViewNetwork.seeded(problem.features, classes, problem.settings).to(device)
        if hidden:
            network.take_hidden(hidden[index], trust[-1])
        for path, by_penalty in zip(paths, trust.split(len(PENALTIES)), strict=False):
            duals = by_penalty @ path.duals[:, index]
            for name, share in path.mix.items():
                weights, bias = designs[name].weights(share * duals)
                network.get_parameter(f"linear.{name}.weight").data += weights
                network.get_parameter(f"linear.{name}.bias").data += bias
        networks.append(network)
    return networks


def _skill(outputs: np.ndarray, targets: np.ndarray) -> float:
    """The share of the classes' variance that the best penalty explains."""
    classes = outputs.shape[-1]
    balance, wanted = (
        class_weights(targets, classes)[targets],
        np.eye(classes)[targets] - 1 / classes,
    )
    errors = balance @ np.square(outputs - wanted[:, None]).sum(2) / len(targets)
    return max(0.0, 1 - errors.min() / (1 - 1 / classes))


def _weigh(votes: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Weights of at least 0 for `votes`, (articles, voters, classes), by balanced log-loss."""
    classes = votes.shape[-1]
    centred = (votes - votes.mean(2, keepdims=True)).astype(np.float64)
    spread = np.sqrt(np.square(centred).mean(axis=(0, 2))).clip(1e-3)
    scaled = (centred / spread[:, None]).transpose(2, 0, 1).copy()
    balance, wanted = class_weights(targets, classes)[targets], np.eye(classes)[targets].T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        beliefs = log_softmax(scaled @ weights, axis=0)
        slope = np.tensordot((np.exp(beliefs) - wanted) * balance, scaled, 2)
        value = _CAUTION * weights @ weights - (beliefs * wanted).sum(0) @ balance
        return value / len(targets), (slope + 2 * _CAUTION * weights) / len(targets)

    start = np.zeros(len(spread))
    return minimize(loss, start, jac=True, bounds=[(0, None)] * len(start)).x / spread
