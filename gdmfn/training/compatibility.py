"""Learning `M`: what a neighbour of each class says about each class."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gdmfn.calibration import LOWEST_TEMPERATURE

# A prior towards no pull, in articles.
_CAUTION = 0.1
_LEAST_OWN_WEIGHT = 0.1


def learn_compatibility(
    logits: np.ndarray, votes: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The `M` that gives `logits − votes · M` the lowest log-loss, at its best temperature.

    `votes` is `A · Q`. It and `logits` are (articles, classes).
    """
    classes = logits.shape[1]
    spread = max(float(np.sqrt(np.square(votes).mean())), 1e-6)
    own, heard = logits.T.astype(np.float64), votes.T.astype(np.float64) / spread
    wanted, total = np.eye(classes)[targets].T, weights.sum()

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        pulls = values[1:].reshape(classes, classes)
        beliefs = log_softmax(values[0] * own + pulls.T @ heard, axis=0)
        error = (np.exp(beliefs) - wanted) * weights
        value = _CAUTION * np.square(pulls).sum() - (beliefs * wanted).sum(0) @ weights
        slope = np.append((error * own).sum(), heard @ error.T + 2 * _CAUTION * pulls)
        return value / total, slope / total

    bounds = [(_LEAST_OWN_WEIGHT, 1 / LOWEST_TEMPERATURE), *[(None, None)] * classes**2]
    found = minimize(loss, np.append(1, np.zeros(classes**2)), jac=True, bounds=bounds).x
    return -found[1:].reshape(classes, classes) / (found[0] * spread)
