"""Results go to standard output, and progress to standard error."""

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from gdmfn.progress import Progress, Update

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
_SECONDS_BETWEEN_LOG_LINES = 10


def say(*lines: str, error: bool = False) -> None:
    # On Windows a pipe may know only one alphabet. Other letters are printed as escapes.
    encoding = (sys.stderr if error else sys.stdout).encoding or "utf-8"
    for line in lines:
        encoded = _printable(line).encode(encoding, "backslashreplace")
        typer.echo(encoded.decode(encoding), err=error)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    logging = not console.is_terminal
    with progress.Progress(*columns, console=console, transient=True, disable=logging) as bar:
        line, logged = bar.add_task("", total=1), time.monotonic()

        def listen(update: Update) -> None:
            nonlocal logged
            bar.update(line, completed=update.fraction, description=_printable(update.stage))
            if update.notice:
                console.out(_printable(update.notice), highlight=False)
            elif logging and time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                logged = time.monotonic()
                say(f"{update.fraction:4.0%} {update.stage}", error=True)

        yield Progress(listen)


def _printable(text: str) -> str:
    """Control characters in users' text would be commands to the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
