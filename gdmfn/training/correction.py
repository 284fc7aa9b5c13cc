"""Learning what to add to a network's logits, from articles that it did not train on."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gdmfn.calibration import LOWEST_TEMPERATURE

# A prior towards no correction, in articles.
_CAUTION = 0.1
_LEAST_OWN_WEIGHT = 0.1


def learn_correction(
    logits: np.ndarray, clues: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The `W` that gives `logits + clues · W` the lowest log-loss, at its best temperature.

    With the votes `A · Q` as clues it is `−M`; with a column of ones, an offset for each class.
    """
    shape = clues.shape[1], logits.shape[1]
    spread = max(float(np.sqrt(np.square(clues).mean())), 1e-6)
    own, heard = logits.T.astype(np.float64), clues.T.astype(np.float64) / spread
    wanted, total = np.eye(shape[1])[targets].T, weights.sum()

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        pulls = values[1:].reshape(shape)
        beliefs = log_softmax(values[0] * own + pulls.T @ heard, axis=0)
        error = (np.exp(beliefs) - wanted) * weights
        value = _CAUTION * np.square(pulls).sum() - (beliefs * wanted).sum(0) @ weights
        slope = np.append((error * own).sum(), heard @ error.T + 2 * _CAUTION * pulls)
        return value / total, slope / total

    start = np.append(1, np.zeros(shape))
    bounds = [(_LEAST_OWN_WEIGHT, 1 / LOWEST_TEMPERATURE), *[(None, None)] * (len(start) - 1)]
    found = minimize(loss, start, jac=True, bounds=bounds).x
    return found[1:].reshape(shape) / (found[0] * spread)
