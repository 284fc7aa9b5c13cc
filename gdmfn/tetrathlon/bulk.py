"""The answers for very many texts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gdmfn.language.content_cache import Bag, encode_cached
from gdmfn.progress import Progress
from gdmfn.tetrathlon.questions import MOST_ANSWERS, TASKS
from gdmfn.tetrathlon.reader import Reader
from gdmfn.tetrathlon.reading import Answers


def answer_all(
    reader: Reader,
    texts: Sequence[str],
    titles: Sequence[str],
    cache: Path | None,
    progress: Progress,
) -> Answers:
    def encode(bags: list[Bag]) -> np.ndarray:
        readings = reader.read([bag[0] for bag in bags], [bag[1] for bag in bags])
        return np.array([[*one.probabilities.ravel(), one.note is None] for one in readings])

    bags = list(zip(texts, titles, strict=True))
    rows = encode_cached(bags, encode, f"answers-{reader.fingerprint}", cache, progress)
    return Answers(rows[:, :-1].reshape(-1, len(TASKS), MOST_ANSWERS), rows[:, -1] > 0)
