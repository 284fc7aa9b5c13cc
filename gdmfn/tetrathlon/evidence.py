"""Which sentences and words drove an answer."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from gdmfn.tetrathlon.reader import Reader, has_words
from gdmfn.tetrathlon.reading import Reading

_PASSAGES_EXAMINED = 3
_WORD = re.compile(r"\S+\s*|\s+")


@dataclass(frozen=True)
class Evidence:
    """One passage's part in an answer.

    Attributes:
        probability: of the answer, from this passage alone.
        words: the passage in pieces, each with how far the answer's log-odds fall without it.
            Only the passages that support the answer most are taken apart.
    """

    probability: float
    words: list[tuple[str, float]]


def evidence(reader: Reader, reading: Reading, task: str) -> list[Evidence]:
    answer, pieces = reading.answer(task), reading.passages[task]
    chances = reading.by_passage[task][:, answer]
    found = [Evidence(float(p), [(piece, 0.0)]) for p, piece in zip(chances, pieces, strict=True)]
    for index in np.argsort(-chances, kind="stable")[:_PASSAGES_EXAMINED]:
        words = _WORD.findall(pieces[index])
        real = [at for at, word in enumerate(words) if has_words(word)]
        without = ["".join(words[:at] + words[at + 1 :]) for at in real]
        logits = reader.logits(task, [pieces[index], *without])
        odds = logits[:, answer] - logsumexp(np.delete(logits, answer, axis=1), axis=1)
        falls = np.zeros(len(words))
        falls[real] = odds[0] - odds[1:]
        found[index] = Evidence(
            found[index].probability, [*zip(words, falls.tolist(), strict=True)]
        )
    return found
