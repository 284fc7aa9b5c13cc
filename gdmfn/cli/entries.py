"""Making a dataset or a run in the foreground, and printing what is stored."""

from typing import TYPE_CHECKING

from gdmfn.cli.terminal import print_json, progress_bar, say
from gdmfn.workspace.catalog import Entry, Workspace

if TYPE_CHECKING:
    from gdmfn.jobs.tasks import Task


def carry_out(task: "Task") -> Entry:
    from gdmfn.jobs.runner import run_here

    with progress_bar() as progress:
        return run_here(Workspace(), task, progress)


def report_import(entry: Entry, as_json: bool) -> None:
    if as_json:
        return print_json(listed(entry))
    return say(f"Imported {dataset_line(entry)}", *entry.details["notes"])


def listed(entry: Entry) -> dict[str, object]:
    details = {key: value for key, value in entry.details.items() if key != "summary"}
    return {"name": entry.name, "id": entry.id, "created": entry.created, **details}


def dataset_line(entry: Entry) -> str:
    details = entry.details
    counts = ", ".join(f"{details[table]:,} {table}" for table in ("articles", "posts", "users"))
    labels = [f"{label} {count:,}" for label, count in details["labels"].items()]
    shown = ", ".join(labels) if len(labels) <= 10 else f"{len(labels):,} classes"
    return f"{entry.name}: {counts} ({shown or 'no labels'})"
