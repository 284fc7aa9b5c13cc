"""Texts that a user hands over directly, within a stated limit."""

from collections.abc import Iterable
from pathlib import Path

from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress
from gdmfn.tetrathlon.reading import Reading

# A long novel. It takes about a minute on two cores.
MOST_CHARACTERS = 1_000_000
_TEXTS_AT_A_TIME = 1000


def ask(
    texts: str | Iterable[str],
    model: str | Path | None = None,
    device: str = "auto",
    progress: Progress = SILENT,
) -> list[Reading]:
    texts = [texts] if isinstance(texts, str) else list(texts)
    check_texts(texts)
    from gdmfn.tetrathlon.reader import open_reader

    reader, readings = open_reader(model, device), []
    for start in range(0, len(texts), _TEXTS_AT_A_TIME):
        progress.report("Reading", start / len(texts))
        readings += reader.read(texts[start : start + _TEXTS_AT_A_TIME])
    return readings


def check_texts(texts: list[str]) -> None:
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise UserError(f"Text {number} is {text!r:.40}, not a string. Use '' for no text.")
        if len(text) > MOST_CHARACTERS:
            raise UserError(
                f"Text {number} has {len(text):,} characters, and the limit is "
                f"{MOST_CHARACTERS:,}. Ask about it in parts."
            )
