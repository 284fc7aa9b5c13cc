"""The command that runs a study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from gdmfn.cli import options
from gdmfn.cli.comparing import TableOut, print_comparison, save_comparison
from gdmfn.cli.entries import carry_out
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.errors import UserError
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    from gdmfn.studies.running import Outcome


def ablate(
    study: Annotated[str, Argument(metavar="STUDY.toml|DATASET")],
    address: Annotated[str | None, Argument(help="After --ray: a cluster's address.")] = None,
    add_each: Annotated[
        str | None, Option(metavar="A,B", help="Add these views one at a time, and then all.")
    ] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Drop each view.")] = False,
    layers: Annotated[
        bool, Option("--with-and-without-layers", help="Try the mean-field layers on and off.")
    ] = False,
    grid: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Try every combination of values.")
    ] = None,
    baselines: Annotated[
        str | None, Option(metavar="A,B|all", help="majority, logistic, naive-bayes and so on.")
    ] = None,
    name: Annotated[str | None, Option(help="What to call the study.")] = None,
    preset: options.Preset = None,
    views: options.Views = None,
    split: options.Split = None,
    test: options.Test = None,
    folds: options.Folds = None,
    seeds: options.Seeds = None,
    device: options.Device = None,
    others: options.Others = None,
    ray: Annotated[bool, Option("--ray", help="Train on Ray: here, or at ADDRESS.")] = False,
    out: TableOut = None,
    as_json: AsJson = False,
) -> None:
    """Train a study's arms on the same folds. If this is stopped, the same command resumes it."""
    from gdmfn.exports.comparisons import COMPARISON_FORMATS
    from gdmfn.exports.saving import checked_suffix
    from gdmfn.jobs.study_task import StudyTask
    from gdmfn.settings import Baseline
    from gdmfn.studies.plan import LOCAL_RAY, read_study

    if address and not ray:
        raise UserError(f"'{address}' is one argument too many. An address goes after --ray.")
    if out:
        checked_suffix(out, COMPARISON_FORMATS)
    is_file = study.lower().endswith(".toml") or Path(study).is_file()
    values: dict[str, Any] = read_study(Path(study)) if is_file else {"dataset": study}
    values |= options.settings_given(
        others,
        name=name,
        preset=preset,
        views=views,
        split=split,
        test=test,
        folds=folds,
        seeds=seeds,
        device=device,
        add_each=_listed(add_each),
        leave_one_out=leave_one_out or None,
        with_and_without_layers=layers or None,
        grid={key: _listed(one) or [] for key, one in options.keyed(grid, "--grid").items()}
        or None,
        baselines=[*get_args(Baseline)] if baselines == "all" else _listed(baselines),
    )
    task = StudyTask.of(Workspace(), values, (address or LOCAL_RAY) if ray else None)
    try:
        carry_out(task)
    finally:
        if task.outcomes:
            _report(task.outcomes, out, as_json)


def _report(outcomes: list["Outcome"], out: Path | None, as_json: bool) -> None:
    """Each data and split has a table of its own, against its first arm."""
    from gdmfn.api import compare

    figures: dict[tuple[str, str], object] = {}
    tables = [*dict.fromkeys(one.study for one in outcomes if one.run)]
    for number, study in enumerate(tables, start=1):
        comparison = compare(study)
        figures |= {(study, arm): vars(one) for arm, one in comparison.differences.items()}
        if not as_json:
            say(study)
            print_comparison(comparison)
        numbered = out and out.with_stem(f"{out.stem}-{number}")
        save_comparison(comparison, numbered if len(tables) > 1 else out)
    if as_json:
        gaps = (figures.get((one.study, one.arm.name)) for one in outcomes)
        print_json(
            [one.figures() | {"difference": gap} for one, gap in zip(outcomes, gaps, strict=True)]
        )
    else:
        say(*(f"{one.study}: {one.arm.name} failed: {one.error}" for one in outcomes if one.error))


def _listed(text: str | None) -> list[str] | None:
    return [one.strip() for one in text.split(",") if one.strip()] if text else None
