"""Scoring a baseline on an arm's folds. It makes no run; its predictions are cached instead."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import numpy as np

from gdmfn.arrays import Arrays, load_if_whole, save_arrays
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.graph.links import choose_links
from gdmfn.progress import Progress
from gdmfn.settings import Settings
from gdmfn.studies.baselines import Baseline, correct_and_smooth, logistic
from gdmfn.training.metrics import score_folds
from gdmfn.training.splits import Folds, make_folds, validation_parts
from gdmfn.training.summary import Scores
from gdmfn.views.extraction import Extractor


def score_baseline(
    baseline: Baseline, dataset: Dataset, settings: Settings, cache: Path, progress: Progress
) -> Scores:
    folds, extractor = make_folds(dataset, settings), Extractor(dataset, settings, cache)
    if folds.cutoff is not None:
        raise UserError("Baselines do not run under the time split. Use kfold, group or a test.")
    facts = repr((version("gdmfn"), settings, extractor.keys, dataset.test_articles))
    key = hashlib.sha256(facts.encode() + dataset.targets.tobytes()).hexdigest()[:16]
    path = cache / f"baselines-{key}.safetensors"
    if not (predictions := load_if_whole(path)):
        predictions = _predict(dataset, settings, folds, extractor, progress)
        save_arrays(predictions, path)
    return score_folds(dataset.targets, predictions[baseline], folds.of_article)


def _predict(
    dataset: Dataset, settings: Settings, folds: Folds, extractor: Extractor, progress: Progress
) -> Arrays:
    """Both at once, since one starts from the other."""
    extracting, *fitting = progress.split([1] * (1 + len(folds.names)))
    features, links = extractor.extract(extracting).features, choose_links(dataset, settings)
    if nested := [name for name, view in features.items() if view.items is not None]:
        raise UserError(f"A baseline cannot read the {nested[0]} view. Leave it out of this arm.")
    alone, smoothed = np.full((2, len(dataset)), -1)
    for fold, part in enumerate(fitting):
        rows, tested = folds.training_rows(fold), folds.of_article == fold
        cuts = validation_parts(dataset, folds, fold, settings.members, settings.validation_share)
        base = logistic(features, dataset, rows, cuts, part)
        alone[tested] = base.whole[tested].argmax(1)
        smoothed[tested] = correct_and_smooth(base, links, dataset, rows, cuts)[tested].argmax(1)
    return {"logistic": alone, "correct-and-smooth": smoothed}
