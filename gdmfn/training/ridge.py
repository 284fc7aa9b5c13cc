"""Many ridge regressions on the same articles at once, by conjugate gradients.

Exact solutions matter here: Adam moves a rare word's weight as fast as a common one's, and so
loses to plain linear models. A step costs two passes over the features, at any size.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gdmfn.calibration import class_weights
from gdmfn.graph.sparse import SparseMatrix
from gdmfn.views.base import Features

_MOST_STEPS = 60
_TOLERANCE = 0.02


class Design:
    """One view of some articles, with rows of mean square length 1, and a bias where present."""

    def __init__(self, view: Features, rows: np.ndarray, device: str) -> None:
        values, present = view.values[rows], view.present[rows]
        self._scale = float(present.sum() / max((values * values).sum(), 1e-9))
        self._present = torch.from_numpy(present[:, None]).float().to(device)
        self._values: Tensor | SparseMatrix = (
            SparseMatrix(values, device)
            if sp.issparse(values)
            else torch.from_numpy(values).to(device)
        )

    def weights(self, duals: Tensor) -> tuple[Tensor, Tensor]:
        """The weights and the bias that a coefficient for each article stands for."""
        return self._values.T @ (duals * self._scale), (self._present * duals).sum(0)

    def __call__(self, duals: Tensor) -> Tensor:
        """Those weights' outputs: the kernel times `duals`."""
        weights, bias = self.weights(duals)
        return torch.addcmul(self._values @ weights, self._present, bias)


def designs_of(
    features: Mapping[str, Features], rows: np.ndarray, device: str
) -> dict[str, Design]:
    """Those of the views that are one row an article."""
    return {name: Design(one, rows, device) for name, one in features.items() if one.items is None}


def fit_ridges(
    designs: Mapping[Design, float],
    targets: np.ndarray,
    trained: np.ndarray,
    penalties: Sequence[float],
    classes: int,
    device: str,
) -> tuple[Tensor, Tensor]:
    """Class-balanced fits to one-hot targets, on a weighted mix of designs.

    `trained` is a mask of (fits, articles). Returns the duals and the outputs, each of
    (articles, fits, penalties, classes).
    """
    balance = [class_weights(targets[mask], classes)[targets] * mask for mask in trained]
    roots = torch.from_numpy(np.stack(balance, axis=1)).sqrt().to(device)[:, :, None, None]
    # The classes' targets add up to zero, and so do their solutions: the last need not be solved.
    wanted = torch.eye(classes, device=device)[targets.astype(np.int64), None, None, :-1]
    penalty = roots.new_tensor(penalties)[:, None]
    right = (roots * (wanted - 1 / classes)).expand(-1, -1, len(penalties), -1)

    def kernel(duals: Tensor) -> Tensor:
        parts = (share * design(duals.flatten(1)) for design, share in designs.items())
        return sum(parts, torch.zeros_like(duals).flatten(1)).view(duals.shape)

    def with_last(values: Tensor) -> Tensor:
        return torch.cat([values, -values.sum(-1, keepdim=True)], dim=-1)

    duals = roots * _solve(lambda u: roots * kernel(roots * u) + penalty * u, right.contiguous())
    return with_last(duals), with_last(kernel(duals))


def _solve(times: Callable[[Tensor], Tensor], right: Tensor) -> Tensor:
    """`x` with `times(x) = right`, where all dimensions after the first are separate problems."""
    solution, residual, direction = torch.zeros_like(right), right, right
    size = residual.square().sum(0)
    enough = size * _TOLERANCE**2
    for _ in range(_MOST_STEPS):
        if not (unsolved := size > enough).any():
            break
        image = times(direction)
        step = unsolved * size / (direction * image).sum(0).clamp(min=1e-30)
        solution, residual = solution + step * direction, residual - step * image
        size, previous = residual.square().sum(0), size
        direction = residual + unsolved * size / previous.clamp(min=1e-30) * direction
    return solution
