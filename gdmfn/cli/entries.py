"""Making a dataset or a run in the foreground, and printing what is stored."""

from typing import TYPE_CHECKING

from gdmfn.cli.terminal import print_json, progress_bar, say
from gdmfn.data.account import column_sentences, row_totals
from gdmfn.workspace.catalog import Entry, Workspace

if TYPE_CHECKING:
    from gdmfn.jobs.tasks import Task

_UNLISTED = "summary", "checksums"


def carry_out(task: "Task") -> Entry:
    from gdmfn.jobs.runner import run_in_foreground

    with progress_bar() as progress:
        return run_in_foreground(Workspace(), task, progress)


def report_import(entry: Entry, as_json: bool) -> None:
    if as_json:
        return print_json(listed(entry))
    details = entry.details
    return say(
        f"Imported {dataset_line(entry)}",
        *column_sentences(details["columns_read"]),
        *row_totals(details["row_counts"]),
        *details["notes"],
        *look_out_line(entry),
    )


def look_out_line(entry: Entry) -> list[str]:
    if label := entry.details["look_out_for"]:
        return [f"The class to look out for is '{label}'."]
    remedy = "Say which class to look out for with: gdmfn relabel DATASET --look-out-for LABEL"
    return [remedy] if entry.details["labels"] else []


def listed(entry: Entry) -> dict[str, object]:
    details = {key: value for key, value in entry.details.items() if key not in _UNLISTED}
    return {"name": entry.name, "id": entry.id, "created": entry.created, **details}


def dataset_line(entry: Entry) -> str:
    details = entry.details
    counts = ", ".join(f"{details[table]:,} {table}" for table in ("articles", "posts", "users"))
    labels = [f"{label} {count:,}" for label, count in details["labels"].items()]
    shown = ", ".join(labels) if len(labels) <= 10 else f"{len(labels):,} classes"
    return f"{entry.name}: {counts} ({shown or 'no labels'})"
