"""The command that runs a study."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from gdmfn.cli.terminal import AsJson, print_json, progress_bar, say
from gdmfn.errors import UserError
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    from gdmfn.studies.running import Outcome


def ablate(study: Annotated[Path, Argument(metavar="STUDY.toml")], as_json: AsJson = False) -> None:
    """Train a study's arms on the same folds. If this is stopped, the same command resumes it."""
    from gdmfn.studies.plan import read_study
    from gdmfn.studies.running import run_study

    name, arms = read_study(study)
    with progress_bar() as progress:
        outcomes = run_study(Workspace(), name, arms, progress)
    if as_json:
        print_json([one.figures() for one in outcomes])
    else:
        _print_tables(outcomes)
    if failed := [one for one in outcomes if one.error]:
        raise UserError(
            f"{len(failed)} of the {len(outcomes)} arms failed; any others are stored. "
            f"'{failed[0].arm.name}': {failed[0].error}"
        )


def _print_tables(outcomes: list["Outcome"]) -> None:
    width = max(len(text) for one in outcomes for text in (one.arm.name, one.arm.on)) + 2
    for on, rows in groupby(outcomes, lambda one: one.arm.on):
        say(f"{on:{width}}macro-F1       layer 0  accuracy    ECE  seconds")
        for row in rows:
            figures = f"failed: {row.error}"
            if row.scores:
                figures = f"{row.scores.macro_f1:.3f}{row.scores.accuracy:27.3f}"
            if one := row.summary:
                spread = "" if one.macro_f1_deviation is None else f"± {one.macro_f1_deviation:.3f}"
                figures = (
                    f"{one.macro_f1:.3f} {spread:7}{one.by_layer[0].macro_f1:9.3f}"
                    f"{one.by_layer[-1].accuracy:10.3f}{one.trust.calibration_error:7.3f}"
                    f"{one.seconds:9.0f}"
                )
            say(f"{row.arm.name:{width}}{figures}")
        say("")
