"""Paired intervals for differences in macro-F1, by the jackknife.

With five events a bootstrap's intervals are far too narrow. Leaving one out at a time, with
Student's t, keeps the stated rate of false alarms.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from gdmfn.training.metrics import from_tallies, scoring_parts, tallies

FALSE_ALARMS = 0.05
_MOST_BLOCKS = 200


@dataclass(frozen=True)
class Difference:
    estimate: float
    low: float
    high: float

    @property
    def finding(self) -> str:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "no clear difference"


def paired_differences(
    targets: np.ndarray,
    folds: np.ndarray,
    units: np.ndarray,
    baseline: np.ndarray,
    arms: Sequence[np.ndarray],
) -> list[Difference]:
    """Each arm less the baseline. The chance that any interval misses is `FALSE_ALARMS`.

    Args:
        units: a number for each article. Those with the same one go right or wrong together.
        baseline, arms: predictions, each of (seeds, articles).
    """
    parts = scoring_parts(targets, folds)
    scored, count = parts >= 0, parts.max() + 1
    distinct, unit = np.unique(units[scored], return_inverse=True)
    blocks, cells = min(len(distinct), _MOST_BLOCKS), parts.copy()
    cells[scored] += count * (np.random.default_rng(0).permutation(len(distinct)) % blocks)[unit]

    def replicates(calls: np.ndarray) -> np.ndarray:
        """(seeds, 1 + blocks): the score of all the articles, then without each block."""
        counts = tallies(targets, calls, cells, blocks * count)
        counts = counts.reshape(len(calls), blocks, count, *counts.shape[2:])
        whole = counts.sum(1, keepdims=True)
        return from_tallies(np.concatenate([whole, whole - counts], axis=1))["macro_f1"]

    level = (1 + (1 - FALSE_ALARMS) ** (1 / max(len(arms), 1))) / 2  # Šidák's correction
    base = replicates(baseline)
    return [_difference(replicates(arm), base, level) for arm in arms]


def _difference(arm: np.ndarray, base: np.ndarray, level: float) -> Difference:
    gap = arm.mean(0) - base.mean(0)
    estimate, blocks = float(gap[0]), len(gap) - 1
    if blocks < 2:
        return Difference(estimate, -1, 1)
    # Arms that share a network share its luck, so equally many seeds are paired too.
    by_seed = [arm - base] if len(arm) == len(base) else [arm, base]
    sources = [(_variance(gap), blocks - 1), *(_luck(one) for one in by_seed if len(one) > 1)]
    if not (variance := sum(part for part, _ in sources)):
        return Difference(estimate, estimate, estimate)
    freedom = variance**2 / sum(part**2 / own for part, own in sources)  # Satterthwaite's
    margin = float(stdtrit(freedom, level) * variance**0.5)
    return Difference(estimate, max(estimate - margin, -1), min(estimate + margin, 1))


def _variance(replicates: np.ndarray) -> float:
    """The jackknife's, summed over any leading dimension."""
    return float((replicates.shape[-1] - 2) * replicates[..., 1:].var(-1).sum())


def _luck(by_seed: np.ndarray) -> tuple[float, int]:
    """The variance of a mean of seeds, beyond that which the articles explain; and its freedom."""
    deviations, freedom = by_seed - by_seed.mean(0), len(by_seed) - 1
    excess = (np.square(deviations[:, 0]).sum() - _variance(deviations)) / freedom
    return max(float(excess), 0) / len(by_seed), freedom
