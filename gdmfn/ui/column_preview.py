"""The guess of a table's columns, above its first rows, for the user to correct."""

from collections.abc import Sequence

import polars as pl
import streamlit as st

from gdmfn.data.account import some
from gdmfn.data.columns.choices import guess_all
from gdmfn.data.columns.guessing import ROLES_OF, Guess
from gdmfn.data.columns.names import column_name
from gdmfn.data.readers.tables import check_usable
from gdmfn.data.sheets.sheet import FILE_NAME, ROLES_OF_A_NAME, Sheet
from gdmfn.errors import UserError
from gdmfn.ui.widgets import errors_shown, sentence

Corrections = dict[str, str | None]
_ROLE_NAMES = {
    "title": "Title",
    "text": "Text",
    "label": "Label",
    "id": "Id",
    "article_id": "Article's id",
    "url": "Link",
    "user_id": "User",
    "time": "Time of the post",
    "published": "Date published",
    "source": "Source",
    "shares": "Shares",
    "group": "Event or topic",
}
_A_ROW_IS = {
    "articles": "Each row is an article.",
    "posts": "Each row is a post about one of the articles.",
    "links": "Each row is a post, and posts with the same link are about one article.",
}
_MENUS_A_ROW = 5
_ROWS_SHOWN = 5


def needs_preview(sheets: Sequence[Sheet]) -> bool:
    """Not if every column has its role's own name, for then nothing was guessed."""
    try:
        guesses = guess_all(sheets, {})
    except UserError:
        return True
    return any(
        {column_name(header): header for header in sheet.written} != guess.columns
        for sheet, guess in zip(sheets, guesses, strict=True)
    )


def column_preview(sheets: Sequence[Sheet], key: str) -> tuple[Corrections, bool]:
    """The user's corrections, and whether the tables can be imported with them."""
    corrections: Corrections = st.session_state.setdefault(f"corrections-{key}", {})
    st.subheader("Are these the right columns?", anchor=False)
    with errors_shown():
        guesses = guess_all(sheets, corrections)
        alike: dict[object, list[tuple[Sheet, Guess]]] = {}
        for sheet, guess in zip(sheets, guesses, strict=True):
            shape = *sheet.written, *guess.columns.items()
            alike.setdefault(shape, []).append((sheet, guess))
        for group in alike.values():
            _table([sheet for sheet, _ in group], group[0][1], corrections)
        check_usable(sheets, guesses)
        return dict(corrections), True
    if corrections:
        st.button("Go back to the guess", on_click=corrections.clear)
    return dict(corrections), False


def _table(sheets: list[Sheet], guess: Guess, corrections: Corrections) -> None:
    """Tables with the same columns share their menus."""
    meaning = _A_ROW_IS[guess.kind] if guess.is_usable else "No text was found here."
    sentence(f"{some(sheet.name for sheet in sheets)}. {meaning}")
    roles = [role for role in _ROLE_NAMES if role in (*ROLES_OF[guess.kind], "user_id")]
    if guess.kind == "articles" and len(sheets) > 1:
        roles.append("article_id")
    for start in range(0, len(roles), _MENUS_A_ROW):
        for place, role in zip(st.columns(_MENUS_A_ROW), roles[start:], strict=False):
            with place:
                _menu(role, sheets, guess, corrections)
    rows = pl.concat(
        [_first_rows(sheet, guess, max(1, _ROWS_SHOWN // len(sheets))) for sheet in sheets[:10]]
    )
    names = {header: _ROLE_NAMES.get(role, role) for role, header in guess.columns.items()}
    headings = {header: f"{names.get(header, 'Not used')}: {header}" for header in rows.columns}
    st.dataframe(rows.rename(headings), hide_index=True)


def _first_rows(sheet: Sheet, guess: Guess, count: int) -> pl.DataFrame:
    """The columns that have a role come first."""
    rows = sheet.table.head(count)
    headers = dict.fromkeys([*guess.columns.values(), *sheet.written])
    cells = {header: sheet.column(header, rows).to_list() for header in headers}
    return pl.DataFrame(
        {h: ["" if cell is None else str(cell)[:300] for cell in cells[h]] for h in headers},
        dict.fromkeys(headers, pl.String),
    )


def _menu(role: str, sheets: list[Sheet], guess: Guess, corrections: Corrections) -> None:
    current = guess.columns.get(role, "")
    by_name = [FILE_NAME] if role in ROLES_OF_A_NAME else []
    key = f"role-{role}-{sheets[0].name}"

    def correct() -> None:
        header = st.session_state[key]
        for sheet in sheets:
            for other in _ROLE_NAMES:
                if header and corrections.get(f"{sheet.name}:{other}") == header:
                    del corrections[f"{sheet.name}:{other}"]
            corrections[f"{sheet.name}:{role}"] = header

    # One correction can change the guess for another role, and its menu must follow.
    st.session_state[key] = current
    st.selectbox(
        _ROLE_NAMES[role],
        ["", *sheets[0].written, *by_name],
        format_func=lambda header: header or "(none)",
        key=key,
        on_change=correct,
    )
