"""The user's corrections to the guess: `ROLE` or `TABLE:ROLE`, and a header or '' for none."""

from collections.abc import Mapping, Sequence

from gdmfn.data.account import some
from gdmfn.data.columns.guessing import ROLES_OF, Guess, guess_columns
from gdmfn.data.columns.names import ROLES, column_name
from gdmfn.data.sheets.sheet import FILE_NAME, ROLES_OF_A_NAME, Sheet, unnamed
from gdmfn.errors import UserError

Choices = Mapping[str, str | None]


def guess_all(sheets: Sequence[Sheet], choices: Choices) -> list[Guess]:
    """A choice holds for every table that has its header, unless it names one table."""
    chosen: dict[str, dict[str, str]] = {sheet.name: {} for sheet in sheets}
    for key, wanted in sorted(choices.items(), key=lambda choice: ":" in choice[0]):
        table, _, role = key.rpartition(":")
        role = column_name(role)
        if role not in ROLES:
            raise UserError(f"'{role}' is not a role. The roles are: {', '.join(ROLES)}.")
        among = [sheet for sheet in sheets if table in ("", sheet.name)]
        if not among:
            raise UserError(f"There is no table '{table}'. The tables are: {some(chosen)}.")
        headers = {sheet.name: _header(sheet, role, str(wanted or "")) for sheet in among}
        found = {name: header for name, header in headers.items() if header is not None}
        if not found:
            known = dict.fromkeys(header for sheet in among for header in sheet.written)
            raise UserError(f"There is no column '{wanted}'. The columns are: {some(known, 40)}.")
        for name, header in found.items():
            chosen[name][role] = header
    guesses = [guess_columns(sheet, chosen[sheet.name], len(sheets) == 1) for sheet in sheets]
    _check_all_used([*chosen.values()], guesses)
    return _without_side_tables(sheets, guesses, chosen) if sheets else []


def _without_side_tables(
    sheets: Sequence[Sheet], guesses: list[Guess], chosen: dict[str, dict[str, str]]
) -> list[Guess]:
    """Notes and codebooks beside the data have words too, but not under the same header."""
    words = [{g.columns[role] for role in g.columns.keys() & {"title", "text"}} for g in guesses]
    sizes = [
        (
            guess.kind != "posts" and bool(found),
            "label" in guess.columns,
            sheet.has_header,
            sheet.rows,
        )
        for sheet, guess, found in zip(sheets, guesses, words, strict=True)
    ]
    plain = {"title", "text", *map(column_name, words[sizes.index(max(sizes))])}
    return [
        guess
        if not sheet.incidental
        or guess.kind != "articles"
        or "label" in guess.columns
        or found & {*chosen[sheet.name].values()}
        or plain & {*map(column_name, found)}
        else Guess("articles", {})
        for sheet, guess, found in zip(sheets, guesses, words, strict=True)
    ]


def _header(sheet: Sheet, role: str, wanted: str) -> str | None:
    """The header as the sheet spells it. A number counts columns from 1."""
    if wanted in ("", *sheet.written) or (wanted == FILE_NAME and role in ROLES_OF_A_NAME):
        return wanted
    names = column_name(wanted), column_name(unnamed(wanted))
    return next((h for name in names for h in sheet.written if column_name(h) == name), None)


def _check_all_used(chosen: list[dict[str, str]], guesses: list[Guess]) -> None:
    used = {pair for guess in guesses for pair in guess.columns.items()}
    used |= {("article_id", header) for role, header in used if role == "id"}
    for choices, guess in zip(chosen, guesses, strict=True):
        for role, header in choices.items():
            if header and (role, header) not in used:
                raise UserError(
                    f"'{header}' cannot be the {role}, because its table holds {guess.kind}. "
                    f"The roles there are: {', '.join(ROLES_OF[guess.kind])}."
                )
