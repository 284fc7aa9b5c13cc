"""Making probabilities mean what they say, and measuring whether they do."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

LOWEST_TEMPERATURE = 0.25
_BINS = 10
_LEAST_LEAD = 2


def class_weights(targets: np.ndarray, classes: int) -> np.ndarray:
    """For each class, the weight that makes all count equally. The mean over examples is 1."""
    counts = np.bincount(targets, minlength=classes)
    return (len(targets) / np.count_nonzero(counts) / counts.clip(1)).astype(np.float32)


def log_losses(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return -log_softmax(logits.astype(np.float64), axis=1)[np.arange(len(targets)), targets]


def fit_temperature(
    logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """What to divide the logits by for the lowest log-loss."""

    def mean_loss(log_temperature: float) -> float:
        return np.average(log_losses(logits / np.exp(log_temperature), targets), weights=weights)

    return float(np.exp(minimize_scalar(mean_loss, bounds=np.log([LOWEST_TEMPERATURE, 500])).x))


def calibration_error(probabilities: np.ndarray, targets: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten equal bands of confidence."""
    confidence, right = probabilities.max(1), probabilities.argmax(1) == targets
    gaps = np.bincount(confidence_bands(confidence), confidence - right)
    return float(np.abs(gaps).sum() / len(targets))


def confidence_bands(confidence: np.ndarray) -> np.ndarray:
    return (confidence * _BINS).astype(int).clip(max=_BINS - 1)


def is_unsure(probabilities: np.ndarray) -> np.ndarray:
    """Whether the likeliest class is less likely than not, or not twice as likely as the next."""
    ranked = np.sort(probabilities, axis=-1)
    return ranked[..., -1] < np.maximum(0.5, _LEAST_LEAD * ranked[..., -2])
