"""What the user's verdicts do to the other predictions, and which verdict would do most next."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from gdmfn.settings import PAPER_SMOOTHING
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.replay import replay
from gdmfn.training.run import Run

_NOTICEABLE = 0.001


@dataclass(frozen=True)
class Ripple:
    """`moved` is the other articles that changed, most first. The run itself never changes."""

    what_if: bool
    moved: pl.DataFrame


def as_classes(run: Run, verdicts: Mapping[int, str]) -> dict[int, int]:
    """Those verdicts that name one of the run's classes."""
    places = {name.casefold(): place for place, name in enumerate(run.summary.classes)}
    named = ((row, places.get(verdict.casefold())) for row, verdict in verdicts.items())
    return {row: place for row, place in named if place is not None}


def ripple(run: Run, verdicts: Mapping[int, int], earlier: Mapping[int, int]) -> Ripple:
    """From the `earlier` verdicts to these. A run without layers borrows the paper's."""
    what_if, classes = run.summary.smoothing is None, pl.Series(run.summary.classes)
    before, after = (replay(run, what_if, known) for known in (earlier, verdicts))
    change = after.probabilities - before.probabilities
    towards, rows = change.argmax(1), np.arange(len(change))

    def called(beliefs: Beliefs) -> pl.Series:
        likeliest = classes.gather(beliefs.probabilities.argmax(1))
        return likeliest.set(pl.Series(beliefs.unsure[-1]), "unsure")

    table = pl.DataFrame(
        {
            "row": rows,
            "towards": classes.gather(towards),
            "before": before.probabilities[rows, towards],
            "after": after.probabilities[rows, towards],
            "was": called(before),
            "now": called(after),
        }
    )
    others = run.subjects & ~np.isin(rows, list(verdicts))
    moved = table.filter(others & (change.max(1) >= _NOTICEABLE))
    return Ripple(what_if, moved.sort(pl.col("before") - pl.col("after"), "row"))


def worth_checking(run: Run, verdicts: Mapping[int, int]) -> np.ndarray:
    """About how many errors each article's verdict would fix: its own and its neighbours'."""
    beliefs = replay(run, verdicts=verdicts) if verdicts else run.beliefs
    ranked = np.sort(beliefs.probabilities, axis=1)
    open_ = run.subjects & ~np.isin(np.arange(len(ranked)), list(verdicts))
    # A neighbour is worth moving as far as it is torn between two classes.
    torn = torch.from_numpy(ranked[:, -1] * ranked[:, -2] * open_).float()[:, None]
    smoothing = run.summary.smoothing or PAPER_SMOOTHING.model_copy(update={"coupling": 0})
    pull = smoothing.coupling * np.ptp(smoothing.compatibility or (0, 1))
    reach = pull * (run.smoother.graph(smoothing) @ torn).numpy()[:, 0]
    return (1 - ranked[:, -1]) * (1 + reach) * open_
