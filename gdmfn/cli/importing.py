"""The commands that bring a dataset in and change its labels."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gdmfn.cli.entries import carry_out, listed, look_out_line, report_import
from gdmfn.cli.options import split_pairs
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.errors import UserError
from gdmfn.workspace.catalog import Workspace

Renames = Annotated[
    list[str] | None,
    Option("--label", metavar="OLD=NEW", help="Rename a label. Labels with one name are merged."),
]
Drops = Annotated[
    list[str] | None,
    Option("--drop-label", metavar="LABEL", help="Leave out the articles with this label."),
]
LookOutFor = Annotated[str | None, Option(metavar="LABEL", help="The class that marks a lead.")]


def import_(
    paths: Annotated[list[Path], Argument(help="Files, folders or archives.")],
    name: Annotated[str, Option(help="What to call the dataset.")],
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="ROLE=HEADER",
            help="Correct the guess, as in text=body. 'label=' means no column, and "
            "'posts.csv:text=body' holds for one table.",
        ),
    ] = None,
    renames: Renames = None,
    drops: Drops = None,
    look_out_for: LookOutFor = None,
    as_json: AsJson = False,
) -> None:
    """Read and store a dataset."""
    from gdmfn.jobs.tasks import ImportTask

    task = ImportTask(
        paths=paths,
        name=name,
        columns=split_pairs(columns, "--column takes ROLE=HEADER, as in --column text=body"),
        labels=_label_changes(renames, drops),
        look_out_for=look_out_for,
    )
    report_import(carry_out(task), as_json)


def relabel(
    dataset: str,
    name: Annotated[str | None, Option(help="What to call the relabelled copy.")] = None,
    renames: Renames = None,
    drops: Drops = None,
    look_out_for: LookOutFor = None,
    as_json: AsJson = False,
) -> None:
    """Copy a dataset with other labels, or say which of its classes to look out for."""
    from gdmfn.data import labels
    from gdmfn.workspace.store import load_dataset, save_dataset

    workspace, changes = Workspace(), _label_changes(renames, drops)
    entry = workspace.find("dataset", dataset)
    if name is not None:
        workspace.check_name("dataset", name)
        copy = labels.relabel(load_dataset(entry), changes, look_out_for)
        return report_import(save_dataset(workspace, copy, name), as_json)
    if changes:
        raise UserError("Runs depend on a dataset's labels, so new ones make a copy. Add --name.")
    if look_out_for is None:
        raise UserError("Give --label, --drop-label or --look-out-for.")
    label = labels.find_label(look_out_for, entry.details["labels"])
    entry = workspace.amend(entry, look_out_for=label)
    return print_json(listed(entry)) if as_json else say(*look_out_line(entry))


def _label_changes(renames: list[str] | None, drops: list[str] | None) -> dict[str, str | None]:
    changes = split_pairs(renames, "--label takes OLD=NEW, as in --label 1=fake")
    return changes | dict.fromkeys(drops or [])
