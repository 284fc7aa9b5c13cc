"""The command that fetches published datasets."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from gdmfn.cli.entries import carry_out, report_import
from gdmfn.cli.terminal import AsJson, print_json, say
from gdmfn.data.downloads import DOWNLOADS
from gdmfn.errors import UserError


def download(
    which: Annotated[
        str | None, Argument(metavar="[NAME]", help="Leave it out to list what there is.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="DATASET", help="What to call it. By default NAME.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fetch a published dataset from its authors' address, and store it."""
    if which is None:
        return _list(as_json)
    if (key := which.strip().lower()) not in DOWNLOADS:
        raise UserError(f"There is no download named '{which}'. There are: {', '.join(DOWNLOADS)}.")
    from gdmfn.jobs.tasks import DownloadTask

    say(*DOWNLOADS[key].conditions, error=True)
    task = DownloadTask(download=DOWNLOADS[key], name=key if name is None else name)
    return report_import(carry_out(task), as_json)


def _list(as_json: bool) -> None:
    if as_json:
        return print_json([{"name": name, **asdict(one)} for name, one in DOWNLOADS.items()])
    for name, one in DOWNLOADS.items():
        say(name, *(f"  {line}" for line in one.conditions))
    return say("Fetch one with: gdmfn download NAME")
