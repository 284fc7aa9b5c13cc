"""Words that name classes, and the class that a file's or a folder's name stands for."""

import re
from collections.abc import Collection, Sequence

WARNINGS = {"fake", "false", "hoax", "misinformation", "rumor", "rumour", "unreliable"}
WARNINGS |= {"disinformation", "fakes", "hoaxes", "rumors", "rumours"}
WARNINGS |= {"faux", "falso", "falsa", "falsch", "谣言"}
CLASS_WORDS = WARNINGS | {"real", "true", "reliable", "credible", "legit", "legitimate", "genuine"}
CLASS_WORDS |= {"satire", "clickbait", "propaganda", "conspiracy", "misleading", "unverified"}
CLASS_WORDS |= {"nonrumor", "nonrumour", "nonrumors", "nonrumours"}
CLASS_WORDS |= {"vrai", "verdadero", "verdadera", "verdadeiro", "wahr", "vero", "非谣言"}
_NEGATIONS = {"non", "not", "no"}
_QUALIFIERS = _NEGATIONS | {"mostly", "half", "barely", "partly", "partially", "likely", "probably"}
_QUALIFIERS |= {"mixture", "of", "and", "news", "claim", "story"}


def words_of(name: str) -> list[str]:
    """'BuzzFeed_fakeNews2' has the words Buzz, Feed, fake and News."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z]|news\b)", " ", name.replace("_", " "))
    return re.findall(r"[^\W\d]+", spaced)


def names_a_class(value: str) -> bool:
    """True of 'FAKE', 'half-true' and 'mostly false', but not of 'real estate'."""
    words = {word.lower() for word in words_of(value)} - _QUALIFIERS
    return bool(words) and words <= CLASS_WORDS


def obvious_warning(labels: Collection[str]) -> str | None:
    """The one label that plainly is the one to look out for, if there is one."""
    # These two may answer "is it fake?" just as well as "is it true?".
    if {label.lower() for label in labels} <= {"true", "false"}:
        return None
    warnings = [label for label in labels if _without_news(label) in WARNINGS]
    return warnings[0] if len(warnings) == 1 else None


def classes_named(places: Sequence[Sequence[str]]) -> list[str | None]:
    """The class of each place, which is a row of names from a folder down to a file or a sheet.

    Alone, 'fake_news' is the subject of a dataset and no class; beside 'real_news' it is one.
    """
    if len({*map(tuple, places)}) > 1:
        shared = set.intersection(*map(set, places))
        places = [[name for name in place if name not in shared] for place in places]
        words = [{word.lower() for name in place for word in words_of(name)} for place in places]
        for telling in (CLASS_WORDS - set.intersection(*words), CLASS_WORDS):
            found = [_innermost(place, telling, at_end=False) for place in places]
            if all(found) and len({str(name).lower() for name in found}) > 1:
                return found
    return [_innermost(place, CLASS_WORDS, at_end=True) for place in places]


def _without_news(label: str) -> str:
    return re.sub(r"[\s_-]*news$", "", label.lower())


def _innermost(place: Sequence[str], telling: set[str], at_end: bool) -> str | None:
    for words in map(words_of, reversed(place)):
        found = [at for at, word in enumerate(words) if word.lower() in telling]
        if len(found) == 1 and (not at_end or found[0] == len(words) - 1):
            at = found[0]
            negated = at > 0 and words[at - 1].lower() in _NEGATIONS
            return "-".join(words[at - negated : at + 1])
    return None
