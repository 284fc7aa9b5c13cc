"""Several runs against one of them, the baseline."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from gdmfn.analysis.words import counted
from gdmfn.comparing.intervals import FALSE_ALARMS, Difference, paired_differences
from gdmfn.data.dataset import codes
from gdmfn.errors import UserError
from gdmfn.training.run import Run

_FEW_EVENTS = 10
_SPLITS = {
    "kfold": "{} stratified folds",
    "group": "{} folds that each hold out whole events",
    "fixed": "{} folds given by the user",
    "time": "the latest articles, after training on earlier ones",
    "test": "a fixed test set",
}


def why_not_comparable(run: Run, baseline: Run) -> str | None:
    if run.summary.scoring or baseline.summary.scoring:
        return "one of them scored new articles, and was not tested on them"
    one, other = run.dataset, baseline.dataset
    if one is not other:
        if one.fingerprint != other.fingerprint:
            return "it is on other data"
        if not one.articles["label"].equals(other.articles["label"]):
            return "it has other labels"
    same = np.array_equal(run.beliefs.fold, baseline.beliefs.fold)
    return None if same and np.array_equal(run.trained, baseline.trained) else "it has other folds"


def calls_of(run: Run) -> np.ndarray:
    """(seeds, articles). A run that did not keep its other seeds' predictions gives seed 0's."""
    return run.beliefs.layers[-1:].argmax(2) if run.calls_by_seed is None else run.calls_by_seed


@dataclass(frozen=True, eq=False)
class Comparison:
    """`runs` is by the name to show, and `baseline` is one of those."""

    runs: Mapping[str, Run]
    baseline: str

    def __post_init__(self) -> None:
        if self.baseline not in self.runs:
            raise UserError(f"The baseline must be one of those compared: {', '.join(self.runs)}.")

    @property
    def base(self) -> Run:
        return self.runs[self.baseline]

    @cached_property
    def tested(self) -> np.ndarray:
        return (self.base.beliefs.fold >= 0) & (self.base.dataset.targets >= 0)

    @cached_property
    def apart(self) -> dict[str, str]:
        """Those that cannot be compared with the baseline, and why."""
        others = {name: run for name, run in self.runs.items() if name != self.baseline}
        return {k: why for k, run in others.items() if (why := why_not_comparable(run, self.base))}

    @property
    def comparable(self) -> dict[str, Run]:
        """With the baseline itself."""
        return {name: run for name, run in self.runs.items() if name not in self.apart}

    @cached_property
    def differences(self) -> dict[str, Difference]:
        arms = {k: calls_of(run) for k, run in self.comparable.items() if k != self.baseline}
        base = self.base
        found = paired_differences(
            base.dataset.targets, base.beliefs.fold, self._units, calls_of(base), [*arms.values()]
        )
        return dict(zip(arms, found, strict=True))

    @cached_property
    def _units(self) -> np.ndarray:
        dataset = self.base.dataset
        units = (
            dataset.articles["group"] if self.base.summary.split == "group" else dataset.wordings
        )
        return codes(units)

    def finding(self, name: str) -> str:
        found = self.differences.get(name)
        verdict = found.finding if found else "not comparable" if name in self.apart else "baseline"
        return (
            verdict
            + "; may have seen test labels" * self.runs[name].summary.may_have_seen_test_labels
        )

    def table(self) -> pl.DataFrame:
        rows = []
        for name, run in self.runs.items():
            summary, found = run.summary, self.differences.get(name)
            rows.append(
                {
                    "arm": name,
                    "macro_f1": summary.macro_f1,
                    "deviation": summary.macro_f1_deviation,
                    "difference": found and found.estimate,
                    "low": found and found.low,
                    "high": found and found.high,
                    "finding": self.finding(name),
                    "accuracy": run.accuracy,
                    "seeds": len(summary.scores),
                    "seconds": summary.fitting_seconds,
                    "gigabytes": summary.gigabytes,
                }
            )
        return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})

    def sentence(self) -> str:
        if not self.differences:
            return f"No other run can be compared with “{self.baseline}”."
        named = {
            kind: [f"“{name}”" for name, one in self.differences.items() if one.finding == kind]
            for kind in ("better", "worse")
        }
        parts = [
            f"Clearly {kind} than “{self.baseline}”: {', '.join(names)}."
            for kind, names in named.items()
            if names
        ]
        if unclear := len(self.differences) - sum(map(len, named.values())):
            others = f"for {counted(unclear, 'other arm')}" if parts else f"from “{self.baseline}”"
            parts.append(f"No clear difference {others}.")
        return " ".join(parts)

    def method(self) -> str:
        """A caption for the table and the figure."""
        summary, tested = self.base.summary, self.tested
        split = _SPLITS[summary.split].format(len(summary.folds))
        units, by_event = len(np.unique(self._units[tested])), summary.split == "group"
        left_out = counted(units, "event") if by_event else "articles, with copies kept together"
        few = " So few events make the intervals wide." * (by_event and units < _FEW_EVENTS)
        return (
            f"Macro-F1 on {tested.sum():,} held-out articles ({split}), as the mean ± deviation "
            f"over seeds. Differences are from “{self.baseline}” on the same folds. Their "
            f"{1 - FALSE_ALARMS:.0%} intervals come from a paired jackknife over {left_out}, plus "
            f"any further spread between seeds, and hold jointly for "
            f"{counted(len(self.differences), 'comparison')} (Šidák).{few}"
        )
