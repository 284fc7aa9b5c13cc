"""How long a journalist waits on a stored run, and how many errors 50 verdicts fix.

python -m benchmarks.journalist RUN
"""

import sys
import time
from collections.abc import Callable
from statistics import fmean, median

import numpy as np

import gdmfn
from gdmfn.analysis.reasons import reasons
from gdmfn.analysis.ripple import ripple, worth_checking
from gdmfn.data.pasted import pasted_dataset
from gdmfn.training.prediction import score_articles
from gdmfn.training.replay import replay
from gdmfn.training.run import Run

_VERDICTS, _RANDOM_DRAWS, _REPEATS = 50, 30, 10


def time_waits(run: Run) -> None:
    rows = np.random.default_rng(0).permutation(len(run.dataset))[: _REPEATS + 1].tolist()
    tasks: dict[str, Callable[[int], object]] = {
        "scoring a pasted text": lambda row: score_articles(
            run, pasted_dataset(f"They say that {run.dataset.texts[row]}")
        ),
        "an article's reasons": lambda row: reasons(run, row),
        "a verdict's ripple": lambda row: ripple(run, {row: 0}, {}),
    }
    for name, task in tasks.items():
        seconds = []
        for row in rows:
            start = time.perf_counter()
            task(row)
            seconds.append(time.perf_counter() - start)
        first, *warm = seconds
        print(f"{name}: median {median(warm):.2f} s, worst {max(warm):.2f} s, first {first:.2f} s")


def count_errors_fixed(run: Run) -> None:
    """Each verdict is the article's label."""
    targets, tested = run.dataset.targets, run.beliefs.fold >= 0
    wrong = tested & (run.beliefs.probabilities.argmax(1) != targets)

    def fixed(rows: np.ndarray) -> tuple[int, int]:
        after = replay(run, verdicts={row: targets[row] for row in rows.tolist()})
        others = tested & ~np.isin(np.arange(len(targets)), rows)
        still_wrong = others & (after.probabilities.argmax(1) != targets)
        return wrong[rows].sum(), (wrong & others).sum() - still_wrong.sum()

    suggested: dict[int, int] = {}
    for _ in range(_VERDICTS):
        row = int((worth_checking(run, suggested) * tested).argmax())
        suggested[row] = targets[row]
    candidates, rng = np.flatnonzero(tested), np.random.default_rng(0)
    by_certainty = candidates[np.argsort(run.beliefs.probabilities[tested].max(1))]
    choices = {
        "suggested": [np.array([*suggested])],
        "least certain": [by_certainty[:_VERDICTS]],
        "random": [rng.choice(candidates, _VERDICTS, False) for _ in range(_RANDOM_DRAWS)],
    }
    for name, draws in choices.items():
        own, others = map(fmean, zip(*map(fixed, draws), strict=True))
        print(
            f"{_VERDICTS} {name}: {(own + others) / wrong.sum():.1%} of {wrong.sum()} errors fixed "
            f"({own:.1f} among them, {others:+.1f} among the others)"
        )


if __name__ == "__main__":
    opened = gdmfn.open_run(sys.argv[1])
    time_waits(opened)
    count_errors_fixed(opened)
