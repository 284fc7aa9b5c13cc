"""Cutting a text into pieces that fit the model, without losing any of it."""

from collections.abc import Sequence

from gdmfn.language.sentences import sentences
from gdmfn.tetrathlon.network import WINDOW_TOKENS, AnswerNetwork
from gdmfn.tetrathlon.questions import prepare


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
