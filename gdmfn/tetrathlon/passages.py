"""Cutting a text into pieces that fit the model, without losing any of it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gdmfn.tetrathlon.network import WINDOW_TOKENS, AnswerNetwork
from gdmfn.tetrathlon.questions import prepare

_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Lt|Col|Sgt|St|Jr|vs|[A-Z]"
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split("|"))
_SENTENCE_END = re.compile(
    rf"""(?:{_NOT_SHORTENED}\.|[!?…])["'”’)\]]*[^\S\n]+(?![a-z\s])|[。！？]\s*|\n\s*"""  # noqa: RUF001
)


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    cuts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if end > start]


def passages(network: AnswerNetwork, texts: Sequence[str]) -> list[list[str]]:
    """For each text: itself if it fits, or else its sentences, halved until each fits."""

    def too_long(pieces: Sequence[str]) -> list[bool]:
        encodings = network.tokenise([prepare(piece) for piece in pieces])
        return [len(encoding) > WINDOW_TOKENS for encoding in encodings]

    def fitted(pieces: list[str]) -> list[str]:
        return [
            part
            for piece, long in zip(pieces, too_long(pieces), strict=True)
            for part in (fitted(_halves(piece)) if long else [piece])
        ]

    return [
        fitted(sentences(text)) if long else [text]
        for text, long in zip(texts, too_long(texts), strict=True)
    ]


def _halves(text: str) -> list[str]:
    middle = len(text) // 2
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    return [text[:cut], text[cut:]]
