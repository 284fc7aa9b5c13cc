"""Words that name classes, and the class that a file's or a folder's name stands for."""

import re
from collections.abc import Collection, Sequence

WARNINGS = {"fake", "false", "hoax", "misinformation", "rumor", "rumour", "unreliable"}
WARNINGS |= {"disinformation", "fakes", "hoaxes", "rumors", "rumours", "fakenews"}
WARNINGS |= {"faux", "falso", "falsa", "falsch", "谣言"}
CLASS_WORDS = WARNINGS | {"real", "true", "reliable", "credible", "legit", "legitimate", "genuine"}
CLASS_WORDS |= {"satire", "clickbait", "propaganda", "conspiracy", "misleading", "unverified"}
CLASS_WORDS |= {"nonrumor", "nonrumour", "nonrumors", "nonrumours", "realnews", "truenews"}
CLASS_WORDS |= {"vrai", "verdadero", "verdadera", "verdadeiro", "wahr", "vero", "非谣言"}
_NEGATIONS = ("non", "not", "no")


def words_of(name: str) -> list[str]:
    """'BuzzFeed_fakeNews2' has the words Buzz, Feed, fake and News."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))


def names_a_class(value: str) -> bool:
    """True of 'FAKE', 'half-true' and 'mostly false'."""
    words = words_of(value)
    return len(words) <= 5 and any(word.lower() in CLASS_WORDS for word in words)


def obvious_warning(labels: Collection[str]) -> str | None:
    """The one label that plainly is the one to look out for, if there is one."""
    # These two may answer "is it fake?" just as well as "is it true?".
    if {label.lower() for label in labels} <= {"true", "false"}:
        return None
    warnings = [label for label in labels if label.lower().removesuffix(" news") in WARNINGS]
    return warnings[0] if len(warnings) == 1 else None


def classes_named(places: Sequence[Sequence[str]]) -> list[str | None]:
    """The class of each place, which is a row of names from a folder down to a file or a sheet.

    Alone, 'fake_news' is the subject of a dataset and no class; beside 'real_news' it is one.
    """
    loosely = [_innermost(place, at_end=False) for place in places]
    if len({name.lower() for name in loosely if name}) > 1 and all(loosely):
        return loosely
    return [_innermost(place, at_end=True) for place in places]


def _innermost(place: Sequence[str], at_end: bool) -> str | None:
    for words in map(words_of, reversed(place)):
        found = [at for at, word in enumerate(words) if word.lower() in CLASS_WORDS]
        if len(found) == 1 and (not at_end or found[0] == len(words) - 1):
            at = found[0]
            negated = at > 0 and words[at - 1].lower() in _NEGATIONS
            return "-".join(words[at - negated : at + 1])
    return None
