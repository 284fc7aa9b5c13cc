"""Whether a text is in the one language that the English models know."""

import re
from functools import cache
from typing import Any

_NOT_PROSE = re.compile(r"[@#]\w+|[\W\d_]+")
_FEWEST_LETTERS = 12
# Short English often looks a little like Dutch or French, so another language must be far likelier.
_TIMES_LIKELIER = 10


def seems_foreign(text: str) -> bool:
    """Too little text to tell is not foreign, unless it is in another script."""
    prose = _NOT_PROSE.sub(" ", text[:5000]).lower()
    letters = prose.replace(" ", "")
    if 2 * sum(letter > "\u024f" for letter in letters) > len(letters):
        return True
    if len(letters) < _FEWEST_LETTERS:
        return False
    chances = dict(_identifier().rank(prose))
    return max(chances.values()) > _TIMES_LIKELIER * chances["en"]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
