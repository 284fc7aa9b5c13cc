"""CLEF CheckThat! 2022, task 3 (Shahi et al.): tables of articles, under headers of their own.

training, dev    public_id, text, title, our rating
test             ID, text, title, our rating

Nothing else sets them apart, so the reader of tables reads them, with these names.
"""

from collections.abc import Collection

_HEADERS = {"public_id": "id", "our_rating": "label"}


def standard_names(columns: Collection[str]) -> dict[str, str]:
    """Our name for each of CheckThat!'s columns, unless the table already uses it."""
    return {
        theirs: ours
        for theirs, ours in _HEADERS.items()
        if theirs in columns and ours not in columns
    }
