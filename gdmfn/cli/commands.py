"""The commands for the app, datasets and runs."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gdmfn.cli import options
from gdmfn.cli.entries import carry_out, dataset_line, listed
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.errors import UserError
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.manifest import Kind

cli = typer.Typer()


@cli.command()
def app(
    host: Annotated[str, Option(help="Address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, Option(help="By default 8501.", min=1, max=65535)] = None,
    read_only: Annotated[
        bool, Option("--read-only", help="Visitors see only the demo, and change nothing.")
    ] = False,
    share: Annotated[
        list[str] | None, Option(metavar="RUN", help="Read-only, with this run too. Repeatable.")
    ] = None,
    allow_writes: Annotated[
        bool, Option("--allow-writes", help="Anyone who reaches the address can do all you can.")
    ] = False,
) -> None:
    """Serve the app. On any address but this computer's own it is read-only."""
    from gdmfn.ui.server import serve

    serve(host, port, read_only, share or [], allow_writes)


@cli.command()
def train(
    dataset: str,
    name: Annotated[str, Option(help="What to call the run.")],
    preset: options.Preset = None,
    views: options.Views = None,
    split: options.Split = None,
    test: options.Test = None,
    folds: options.Folds = None,
    seeds: options.Seeds = None,
    device: options.Device = None,
    others: options.Others = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a model and store the run."""
    from gdmfn.analysis.words import describe_run
    from gdmfn.jobs.tasks import TrainTask
    from gdmfn.settings import Settings
    from gdmfn.workspace.store import load_summary

    settings = Settings.of(
        **options.settings_given(
            others, preset=preset, views=views, split=split, folds=folds, seeds=seeds, device=device
        )
    )
    entry = carry_out(TrainTask(dataset=dataset, test=test, settings=settings, name=name))
    summary = load_summary(entry)
    if as_json:
        return print_json({"name": entry.name, "id": entry.id, **summary.figures()})
    by_layer = " ".join(f"{layer.macro_f1:.3f}" for layer in summary.by_layer)
    return say(
        *describe_run(summary),
        f"Macro-F1 by layer, from 0: {by_layer}",
        f"Stored as '{entry.name}', after {summary.seconds:.0f} s on {summary.device}.",
    )


@cli.command("open")
def open_(
    file: Annotated[Path, Argument(help="Made by: gdmfn export RUN --out FILE.gdmfn")],
    as_json: AsJson = False,
) -> None:
    """Bring in a saved run, with its dataset."""
    from gdmfn.jobs.tasks import OpenTask

    workspace = Workspace()
    earlier = {run.id for run in workspace.entries("run")}
    run = carry_out(OpenTask(path=file))
    if as_json:
        return print_json(listed(run))
    dataset = workspace.find("dataset", run.details["dataset"])
    outcome = "Already here as" if run.id in earlier else "Opened as"
    return say(f"{outcome} the run '{run.name}', on {dataset_line(dataset)}")


@cli.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the stored datasets and their runs."""
    workspace = Workspace()
    datasets, runs = workspace.entries("dataset"), workspace.entries("run")
    damaged = workspace.damaged()
    if as_json:
        found = {"datasets": [*map(listed, datasets)], "runs": [*map(listed, runs)]}
        lost = [{"kind": one.kind, "id": one.id} for one in damaged]
        return print_json(found | ({"damaged": lost} if lost else {}))
    for dataset in datasets:
        say(dataset_line(dataset))
        for run in (run for run in runs if run.details["dataset"] == dataset.id):
            summary = run.details["summary"]
            recipe = f"{summary['settings']['preset']}, {summary['split']}"
            say(f"  run {run.name}: {recipe}, macro-F1 {run.details['macro_f1']:.3f}")
    say(*(one.damage for one in damaged))
    return None if datasets or damaged else say("Nothing is stored yet. Start with: gdmfn import")


@cli.command()
def remove(
    name: Annotated[str | None, Argument(help="A dataset or a run.")] = None,
    is_run: Annotated[bool, Option("--run", help="NAME is the run of that name.")] = False,
    is_dataset: Annotated[bool, Option("--dataset", help="NAME is the dataset.")] = False,
    with_runs: Annotated[bool, Option("--with-runs", help="Remove a dataset's runs too.")] = False,
    cache: Annotated[bool, Option("--cache", help="Remove cached features and layouts.")] = False,
) -> None:
    """Delete a dataset, a run, or the cache."""
    from gdmfn.jobs import runner

    workspace = Workspace()
    if cache == (name is not None):
        raise UserError("Name one dataset or run to remove, or give --cache alone.")
    if name is None:
        with suppress(FileNotFoundError):
            shutil.rmtree(workspace.root / "cache")
        return say("Removed the cache.")
    kinds: list[Kind] = ["run"] if is_run else ["dataset"]
    if not (is_run or is_dataset or with_runs):
        kinds.append("run")
    stored = [*workspace.entries("dataset"), *workspace.entries("run"), *workspace.damaged()]
    named = {one.id: one for one in stored if one.kind in kinds and name in (one.name, one.id)}
    found = [named[name]] if name in named else [*named.values()]
    if not found:
        raise UserError(f"There is no {' or '.join(kinds)} named '{name}'. See: gdmfn list")
    if len(found) > 1:
        raise UserError(f"'{name}' is both a dataset and a run. Add --dataset or --run.")
    runner.remove(workspace, found[0], with_runs)
    return say(f"Removed the {found[0].kind} '{found[0].name}'.")
