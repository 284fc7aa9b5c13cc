"""Where sentences end."""

import re
from itertools import pairwise

_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Lt|Col|Sgt|St|Jr|vs|[A-Z]"
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split("|"))
_SENTENCE_END = re.compile(
    rf"""(?:{_NOT_SHORTENED}\.|[!?…])["'”’)\]]*[^\S\n]+(?![a-z\s])|[。！？]\s*|\n\s*"""  # noqa: RUF001
)


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    cuts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if end > start]
