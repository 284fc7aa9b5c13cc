"""Options that several commands share."""

from typing import Annotated, Any

from typer import Option

from gdmfn.errors import UserError

Preset = Annotated[str | None, Option(help="auto, dmfn, gdmfn or robert.")]
Views = Annotated[str | None, Option(metavar="A,B", help="Replaces the preset's.")]
Split = Annotated[str | None, Option(help="kfold, group or time.")]
Test = Annotated[str | None, Option(metavar="DATASET", help="A fixed test set.")]
Folds = Annotated[int | None, Option(help="How many test folds.")]
Seeds = Annotated[int | None, Option(help="Repeats of the training.")]
Device = Annotated[str | None, Option(help="auto, cuda, mps or cpu.")]
Others = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other setting.")
]


def settings_given(others: list[str] | None, **flags: Any) -> dict[str, Any]:
    return {key: one for key, one in flags.items() if one is not None} | keyed(others, "--set")


def keyed(pairs: list[str] | None, option: str) -> dict[str, str]:
    given = split_pairs(pairs, f"{option} takes KEY=VALUE, as in {option} layers=3")
    return {key.replace("-", "_"): value for key, value in given.items()}


def split_pairs(given: list[str] | None, usage: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given or []:
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            raise UserError(f"{usage}, not '{pair}'.")
        if pairs.setdefault(key, value) != value:
            raise UserError(f"'{key}' is given both as '{pairs[key]}' and as '{value}'. Keep one.")
    return pairs
