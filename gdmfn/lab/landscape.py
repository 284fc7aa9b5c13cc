"""Macro-F1 over coupling and depth."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.lab.specimen import Specimen
from gdmfn.settings import PAPER_SMOOTHING, Smoothing
from gdmfn.training.metrics import scores
from gdmfn.training.summary import commonest_smoothing

DEPTHS = (*range(9), *range(10, 21, 2), 25, 30, 35, 40, 50)
CAUTION = (
    "The map is drawn from held-out articles, so a setting picked from it has no honest score "
    "yet: it would need articles that played no part in the choice."
)
_COUPLINGS = 20
# The pull on a typical article, from too weak to matter to overwhelming.
_WEAKEST, _STRONGEST = 0.02, 50
_PALE_WITHIN = 0.05
_VALUES_AT_A_TIME = 4_000_000


@dataclass(frozen=True)
class Landscape:
    """`macro_f1` is (depths, couplings). `marks` names some points, each a coupling and a depth."""

    couplings: np.ndarray
    macro_f1: np.ndarray
    marks: dict[str, tuple[float, int]]

    @property
    def colour_range(self) -> tuple[float, float, float]:
        """The worst score, layer 0's and the best, far enough apart that noise stays pale."""
        start = self.macro_f1[0, 0]
        lowest, highest = self.macro_f1.min(), self.macro_f1.max()
        return min(lowest, start - _PALE_WITHIN), start, max(highest, start + _PALE_WITHIN)

    def cell(self, coupling: float, depth: int) -> tuple[float, float]:
        """Where a point lies among the columns and the rows."""
        logs = np.log(max(coupling, self.couplings[0])), np.log(self.couplings)
        return (
            float(np.interp(*logs, range(len(self.couplings)))),
            float(np.interp(depth, DEPTHS, range(len(DEPTHS)))),
        )

    def table(self) -> pl.DataFrame:
        couplings, depths = np.meshgrid(self.couplings, DEPTHS)
        columns = {"coupling": couplings, "layers": depths, "macro_f1": self.macro_f1}
        return pl.DataFrame({name: one.ravel() for name, one in columns.items()})


def survey(specimen: Specimen, form: Smoothing) -> Landscape:
    """Under `form`'s rule and edges. Couplings run side by side; each depth leads to the next."""
    specimen.check(form)
    marks = _marks(specimen, form)
    ends = [pull / specimen.strength(form) for pull in (_WEAKEST, _STRONGEST)]
    ends += [coupling for coupling, _ in marks.values() if coupling]
    spaced = np.geomspace(min(ends), max(ends), _COUPLINGS)
    couplings = np.array([float(f"{one:.2g}") for one in spaced])
    deepest, rows = form.model_copy(update={"layers": DEPTHS[-1]}), specimen.scored
    folds, targets = specimen.fold[rows], specimen.dataset.targets[rows]

    def columns(some: np.ndarray) -> np.ndarray:
        logits = specimen.logits[:, :, None].expand(-1, -1, len(some), -1)
        states = specimen.smoother.steps(
            logits, deepest, specimen.known[:, :, None], logits.new_tensor(some)[:, None]
        )
        calls = (one[rows, folds].max(-1).indices for at, one in enumerate(states) if at in DEPTHS)
        return np.array([scores(targets, one.T.numpy(), folds)["macro_f1"] for one in calls])

    blocks = min(_COUPLINGS, 1 + _COUPLINGS * specimen.logits.numel() // _VALUES_AT_A_TIME)
    return Landscape(
        couplings, np.hstack([*map(columns, np.array_split(couplings, blocks))]), marks
    )


def _marks(specimen: Specimen, form: Smoothing) -> dict[str, tuple[float, int]]:
    """A setting of another form stands where this form pulls as hard."""

    def mark(name: str, setting: Smoothing) -> dict[str, tuple[float, int]]:
        same = setting.model_copy(update={"coupling": form.coupling, "layers": form.layers}) == form
        name += "" if same else " depth and strength"
        return {name: (specimen.equal_coupling(setting, form), setting.layers)}

    marks = mark("The paper's", PAPER_SMOOTHING)
    if own := commonest_smoothing(specimen.own):
        return marks | mark("This run's", own)
    return marks | ({"This run's: no layers": (0.0, 0)} if specimen.own else {})
