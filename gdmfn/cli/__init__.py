"""The `gdmfn` command. Each command imports what it needs, so that the light ones start at once."""

import sys

import typer

from gdmfn.cli import (
    ablate,
    audit,
    commands,
    comparing,
    download,
    exporting,
    importing,
    smooth,
    tetrathlon,
)
from gdmfn.cli.terminal import say
from gdmfn.errors import UserError, explain

cli = typer.Typer(
    help="See how a fake-news model decides. Data is kept in the folder named by GDMFN_HOME.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.add_typer(commands.cli)
cli.command("import")(importing.import_)
cli.command()(importing.relabel)
cli.command()(exporting.predict)
cli.command()(exporting.export)
cli.command()(exporting.verdicts)
cli.command()(smooth.smooth)
cli.command()(ablate.ablate)
cli.command()(comparing.compare)
cli.command()(comparing.repeat)
cli.command()(comparing.folds)
cli.command()(audit.audit)
cli.command()(download.download)
cli.command()(tetrathlon.ask)
cli.add_typer(tetrathlon.cli, name="tetrathlon")


def main() -> None:
    try:
        cli(prog_name="gdmfn")
    except (UserError, OSError, MemoryError) as error:
        say(f"Error: {explain(error)}", error=True)
        sys.exit(2)
