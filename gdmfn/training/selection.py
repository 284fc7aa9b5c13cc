"""Choosing a fold's class offsets and smoothing on its validation articles."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import get_args

import numpy as np
import torch
from scipy.stats import ttest_1samp

from gdmfn.calibration import LOWEST_TEMPERATURE
from gdmfn.progress import Progress
from gdmfn.settings import Normalisation, Rule, Settings, Smoothing
from gdmfn.training.correction import learn_correction
from gdmfn.training.metrics import score
from gdmfn.training.validation import Validation

NO_SMOOTHING = Smoothing(layers=0)
# The pull on a typical article. Dividing by the graph's mean strength gives the coupling.
_STRENGTHS = (0.25, 0.5, 1, 2, 4, 8)
_PRIOR_SHARES = (0, 0.25, 0.5, 0.75, 1)
_BEARABLE_LOSS = 0.002
_FORMS = {
    "normalise": get_args(Normalisation),
    "damp_prolific": (False, True),
    "rule": get_args(Rule),
    "clamp": (False, True),
}
_TEMPERATURES = np.geomspace(LOWEST_TEMPERATURE, 16, 13)
# Strict, because the best of hundreds of candidates always looks better than it is.
_SIGNIFICANCE = 0.025
_PARTS = 5
_TIE = 1.5


@dataclass(frozen=True)
class _Candidate:
    """`outputs` is given where the smoothing itself has seen the validation labels."""

    loss: float
    smoothing: Smoothing
    outputs: np.ndarray | None = None


def choose_offsets(logits: np.ndarray, targets: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What to add to logits that were trained as if the classes were equally common.

    The log of the classes' sizes would make the probabilities true, but can cost the rare classes
    their recall. So this is as much of it as macro-F1 can bear.
    """
    prior = np.log(sizes / sizes.max())
    f1 = {
        share: score(targets, (logits + share * prior).argmax(1)).macro_f1
        for share in _PRIOR_SHARES
    }
    return prior * max(share for share in f1 if f1[share] >= max(f1.values()) - _BEARABLE_LOSS)


def choose_smoothing(validation: Validation, settings: Settings, progress: Progress) -> Smoothing:
    """The lowest calibrated log-loss within what the settings pin; none unless it clearly helps."""
    if settings.fixed_smoothing:
        return settings.fixed_smoothing
    pinned = settings.pinned_smoothing
    if settings.layers == 0 or not validation.smoother.links.connected.any():
        return NO_SMOOTHING
    free = {name: values for name, values in _FORMS.items() if name not in pinned}
    forms = [
        Smoothing(**pinned, **dict(zip(free, values, strict=True)))
        for values in product(*free.values())
    ]
    learning = settings.learn_compatibility and settings.coupling is None
    tried: list[_Candidate] = []
    for index, form in enumerate(forms):
        progress.report("Choosing the smoothing", index / len(forms))
        tried += _try_couplings_and_depths(validation, form, settings)
        # The rules agree for one layer.
        if learning and settings.layers in (None, 1) and form.rule == forms[0].rule:
            tried.append(_with_learned_compatibility(validation, form))
    # Of those within about a standard error of the best, the shallowest is the safest.
    lowest = min(one.loss for one in tried)
    margin = _TIE / len(validation.targets) ** 0.5
    close = [one for one in tried if one.loss <= lowest * (1 + margin)]
    best = min(close, key=lambda one: (one.smoothing.layers, one.loss))
    return best.smoothing if settings.layers or _clearly_helps(validation, best) else NO_SMOOTHING


def _try_couplings_and_depths(
    validation: Validation, form: Smoothing, settings: Settings
) -> Iterator[_Candidate]:
    """All the couplings run side by side, and each depth is a step towards the next."""
    strength = validation.smoother.graph(form).mean_strength
    couplings = [float(f"{pull / strength:.2g}") for pull in _STRENGTHS]
    if settings.coupling is not None:
        couplings = [settings.coupling]
    logits = validation.logits[:, :, None].expand(-1, -1, len(couplings), -1)
    states = list(
        validation.smoother.steps(
            logits, form, validation.known[:, :, None], logits.new_tensor(couplings)[:, None]
        )
    )
    device = logits.device
    targets = torch.from_numpy(validation.targets).long().to(device)
    balance = torch.from_numpy(validation.balance).to(device) / len(targets)
    temperatures = logits.new_tensor(_TEMPERATURES)[:, None, None, None]
    for layers in [form.layers] if settings.layers else range(1, form.layers + 1):
        # (temperatures, couplings, classes, articles): torch is slow along a short last dimension.
        held = states[layers][validation.rows, validation.members].permute(1, 2, 0).contiguous()
        calibrated = (held / temperatures).log_softmax(2)
        right = calibrated.gather(2, targets.expand(*calibrated.shape[:2], 1, -1)).squeeze(2)
        for coupling, loss in zip(couplings, (-right @ balance).amin(0).tolist(), strict=True):
            yield _Candidate(loss, form.model_copy(update={"coupling": coupling, "layers": layers}))


def _with_learned_compatibility(validation: Validation, form: Smoothing) -> _Candidate:
    """One layer. It is judged on each member's articles with an `M` learned from the others'."""
    (start,), votes = validation.layers(NO_SMOOTHING), validation.votes(form)

    def learned(part: np.ndarray | slice) -> np.ndarray:
        return -learn_correction(
            start[part], votes[part], validation.targets[part], validation.balance[part]
        )

    # With one member, or under the time split where all share their articles, parts go by row.
    by_member = validation.members.any() and len(np.unique(validation.rows)) == len(start)
    parts = validation.members if by_member else validation.rows % _PARTS
    outputs = start.copy()
    for part in np.unique(parts) if np.ptp(parts) else []:
        outputs[parts == part] -= votes[parts == part] @ learned(parts != part)
    costs = tuple(tuple(float(f"{cost:.3g}") for cost in row) for row in learned(slice(None)))
    learned_form = form.model_copy(update={"coupling": 1.0, "layers": 1, "compatibility": costs})
    return _Candidate(float(validation.losses(outputs).mean()), learned_form, outputs)


def _clearly_helps(validation: Validation, candidate: _Candidate) -> bool:
    before, *_, after = validation.layers(candidate.smoothing)
    after = after if candidate.outputs is None else candidate.outputs
    f1 = [score(validation.targets, logits.argmax(1)).macro_f1 for logits in (before, after)]
    gain = validation.losses(before) - validation.losses(after)
    # An event's articles go right or wrong together, so they are one piece of evidence.
    by_event = validation.grouped and validation.members.any()
    units = np.unique(validation.members if by_event else validation.rows, return_inverse=True)[1]
    gain = np.bincount(units, gain) / np.bincount(units)
    if f1[1] < f1[0] or not np.ptp(gain):
        return False
    return ttest_1samp(gain, 0, alternative="greater").pvalue < _SIGNIFICANCE
