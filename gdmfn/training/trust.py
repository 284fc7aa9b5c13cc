"""How far a run's probabilities can be taken at their word."""

import numpy as np

from gdmfn.calibration import calibration_error, confidence_bands, is_unsure
from gdmfn.training.summary import Band, Trust

_COVERAGES = np.linspace(0.05, 1, 20)


def measure_trust(probabilities: np.ndarray, targets: np.ndarray) -> Trust:
    """From held-out articles."""
    confidence, right = probabilities.max(1), probabilities.argmax(1) == targets
    bands, unsure = confidence_bands(confidence), is_unsure(probabilities)
    surest_first = right[np.argsort(-confidence, kind="stable")]
    answered = np.unique(np.ceil(_COVERAGES * len(targets)).astype(int))
    sure_calls = np.zeros((probabilities.shape[1],) * 2, int)
    np.add.at(sure_calls, (targets, probabilities.argmax(1)), ~unsure)
    return Trust(
        calibration_error=calibration_error(probabilities, targets),
        reliability=[
            Band(articles=one.sum(), confidence=confidence[one].mean(), accuracy=right[one].mean())
            for one in (bands == band for band in np.unique(bands))
        ],
        coverage=[(count / len(targets), surest_first[:count].mean()) for count in answered],
        unsure_share=unsure.mean(),
        accuracy_when_sure=None if unsure.all() else right[~unsure].mean(),
        sure_calls=sure_calls.tolist(),
    )
