"""The command that looks for leaks in a dataset."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from gdmfn.cli.entries import dataset_line, listed
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.workspace.catalog import Workspace

if TYPE_CHECKING:
    from gdmfn.audit.finding import Finding

_MOST_LINES = 8
_MOST_CLASSES = 4
_CHARACTERS_SHOWN = 60


def audit(
    dataset: str,
    clean: Annotated[
        str | None, Option(metavar="NAME", help="Store a cleaned copy under this name.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Test whether dates, ids, sources, stock phrases or copies give the labels away."""
    from gdmfn.audit import checks
    from gdmfn.audit.cleaning import cleaned
    from gdmfn.workspace.store import load_dataset, save_dataset

    workspace = Workspace()
    entry = workspace.find("dataset", dataset)
    if clean is not None:
        workspace.check_name("dataset", clean)
    data = load_dataset(entry)
    findings, note = checks.audit(data)
    # Before the cleaning, which may be refused.
    if not as_json:
        for finding in findings:
            say(f"{finding.title} ({finding.kind})", *(f"  {line}" for line in _lines(finding)), "")
    copy = None if clean is None else save_dataset(workspace, cleaned(data, findings), clean)
    if as_json:
        found = [finding.model_dump(mode="json") for finding in findings]
        return print_json({"findings": found, "note": note, "cleaned": copy and listed(copy)})
    if note:
        say(note)
    if copy:
        say(f"Stored {dataset_line(copy)}", *copy.details["notes"][len(data.notes) :])
    elif any(finding.fix and finding.fix.cleaning for finding in findings):
        say("To make one copy with all these changes, add: --clean NAME")
    return None


def _lines(finding: "Finding") -> list[str]:
    """Periods and ranges are thinned evenly, so that the first and the last both show."""
    lines, tallies = [finding.message], finding.tallies
    if len(tallies) > 2 * _MOST_LINES:
        last = len(tallies) - 1
        tallies = [tallies[step * last // (_MOST_LINES - 1)] for step in range(_MOST_LINES)]
        lines.append(f"  {_MOST_LINES} of the {last + 1} ranges:")
    for tally in tallies:
        largest = sorted(tally.by_class.items(), key=lambda item: -item[1])[:_MOST_CLASSES]
        counts = ", ".join(f"{label} {count:,}" for label, count in largest if count)
        lines.append(f"  {tally.name[:_CHARACTERS_SHOWN]}: {counts}")
    for one in finding.examples:
        label = one.label or "no label"
        lines.append(f"  [{one.family}] {one.id} ({label}): {one.text[:_CHARACTERS_SHOWN]}")
    return [*lines, f"Fix: {finding.fix.advice}"] if finding.fix else lines
