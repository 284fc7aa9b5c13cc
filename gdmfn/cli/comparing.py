"""The commands for researchers that train nothing: compare, repeat and folds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gdmfn.cli import options
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    from gdmfn.comparing.comparison import Comparison

TableOut = Annotated[
    Path | None, Option(help="The table as .csv, .md or .tex, or the plot as .svg or .png.")
]


def compare(
    runs: Annotated[list[str], Argument(metavar="STUDY|RUN...")],
    baseline: Annotated[str | None, Option(help="The arm to compare with; else the first.")] = None,
    out: TableOut = None,
    as_json: AsJson = False,
) -> None:
    """Give each run's difference from a baseline, with a paired interval."""
    from gdmfn import api

    comparison = api.compare(runs[0] if len(runs) == 1 else runs, baseline)
    if as_json:
        print_json({"arms": comparison.table().to_dicts(), "method": comparison.method()})
    else:
        print_comparison(comparison)
    save_comparison(comparison, out)


def print_comparison(comparison: "Comparison") -> None:
    from gdmfn.exports.comparisons import printed_table

    rows = printed_table(comparison)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    say(*(f"“{name}” is not comparable: {why}." for name, why in comparison.apart.items()))
    say(comparison.sentence(), comparison.method(), "")


def save_comparison(comparison: "Comparison", out: Path | None) -> None:
    from gdmfn.exports.comparisons import COMPARISON_FORMATS
    from gdmfn.exports.saving import save

    if out:
        save(comparison, out, COMPARISON_FORMATS)
        say(f"Wrote {out}.", error=True)


def repeat(run: str, as_json: AsJson = False) -> None:
    """Show the command that repeats a run, with its data's hash and its libraries' versions."""
    from gdmfn.api import open_dataset
    from gdmfn.workspace.provenance import provenance

    workspace = Workspace()
    entry = workspace.find("run", run)
    found = provenance(workspace, entry, open_dataset(entry.details["dataset"]))
    if as_json:
        return print_json(found)
    versions = ", ".join(f"{name} {version}" for name, version in found["versions"].items())
    return say(
        found["command"] or found["note"],
        f"# Data: {found['data_hash']}",
        f"# On {found['device']}, with {versions}",
    )


def folds(
    dataset: str,
    out: Annotated[Path, Option(help="A .csv, .parquet or other table.")],
    split: options.Split = None,
    test: options.Test = None,
    folds: options.Folds = None,
    others: options.Others = None,
) -> None:
    """Write each article's role in each fold, to train a model of your own on."""
    from gdmfn import api
    from gdmfn.exports.saving import save
    from gdmfn.exports.tables import TABLE_FORMATS

    given = options.settings_given(others, split=split, folds=folds)
    save(table := api.folds(dataset, test=test, **given), out, TABLE_FORMATS)
    say(f"Wrote {table.height:,} rows to {out}: one for each fold and article.")
