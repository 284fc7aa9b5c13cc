"""One fold of one seed: its model, and then each variant's smoothing and temperatures."""

import time
from dataclasses import dataclass

import numpy as np
import psutil
import torch

from gdmfn.arrays import Arrays
from gdmfn.calibration import fit_temperature
from gdmfn.data.stages import Stage
from gdmfn.devices import choose_device, gpu_memory_explained
from gdmfn.progress import Progress
from gdmfn.training.baselines import fit_baseline
from gdmfn.training.early import fit_correction
from gdmfn.training.ensemble import Ensemble, fit_ensemble
from gdmfn.training.material import Learned, Material
from gdmfn.training.metrics import score
from gdmfn.training.selection import choose_smoothing
from gdmfn.training.summary import FoldChoice
from gdmfn.training.validation import Validation


@dataclass(frozen=True)
class FittedFold:
    """`choices` and `seconds` are by variant. Only seed 0 has `early` logits and `weights`."""

    logits: np.ndarray
    choices: list[FoldChoice]
    early: dict[Stage, np.ndarray]
    weights: Arrays
    device: str
    seconds: list[float]
    gigabytes: float


def fit_fold(material: Material, fold: int, seed: int, progress: Progress) -> FittedFold:
    with gpu_memory_explained():
        return _fit(material, fold, seed, progress)


def _fit(material: Material, fold: int, seed: int, progress: Progress) -> FittedFold:
    started, device = time.perf_counter(), choose_device(material.settings.device)
    learning, *choosing = progress.split([8] + [1] * len(material.variants))
    learned, ensemble = _learn(material, fold, seed, device, learning)
    gigabytes = psutil.Process().memory_info().rss / 1e9
    early_by_member, early, weights = {}, {}, {}
    if ensemble and not seed:
        weights = ensemble.arrays()
        for stage, one in material.learning.early.items():
            early_by_member[stage] = found = ensemble.by_member(one.features).cpu().numpy()
            if material.testing is not material.learning:
                found = ensemble.by_member(material.testing.early[stage].features).cpu().numpy()
            early[stage] = found.mean(1)
    shared, choices, seconds = time.perf_counter() - started, [], []
    for variant, part in enumerate(choosing):
        started = time.perf_counter()
        choices.append(_choose(material, fold, variant, learned, early_by_member, part))
        seconds.append(shared + time.perf_counter() - started)
    device = device if ensemble else "cpu"
    return FittedFold(learned.logits, choices, early, weights, device, seconds, gigabytes)


def _learn(
    material: Material, fold: int, seed: int, device: str, progress: Progress
) -> tuple[Learned, Ensemble | None]:
    if material.given is not None:
        labels, logits = material.labels[fold], material.given[fold]
        by_member = torch.from_numpy(logits[material.places])[:, None]
        return Learned(by_member, logits, np.bincount(labels.targets[labels.rows])), None
    if material.settings.baseline:
        return fit_baseline(material, fold, seed, progress), None
    return fit_ensemble(material, fold, seed, device, progress)


def _choose(
    material: Material,
    fold: int,
    variant: int,
    learned: Learned,
    early: dict[Stage, np.ndarray],
    progress: Progress,
) -> FoldChoice:
    labels, logits = material.labels[fold], learned.by_member
    known = np.zeros(logits.shape, np.float32)
    for member, (trained, _) in enumerate(labels.cuts):
        known[trained, member, labels.targets[trained]] = 1
    rows, members = labels.held_out
    targets = labels.targets[rows]
    validation = Validation(
        material.learning.smoothers[variant],
        logits,
        torch.from_numpy(known).to(logits.device),
        rows,
        members,
        targets,
        grouped=material.split == "group",
        prior=learned.prior,
    )
    smoothing = choose_smoothing(validation, material.variants[variant], progress)
    layers = validation.layers(smoothing)
    return FoldChoice(
        name=labels.name,
        smoothing=smoothing,
        temperatures=[fit_temperature(layer, targets) for layer in layers],
        validation_macro_f1=score(targets, layers[-1].argmax(1)).macro_f1,
        early={
            stage: fit_correction(validation, material.learning.early[stage], found, smoothing)
            for stage, found in early.items()
        },
    )
