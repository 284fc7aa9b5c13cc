"""Own data: tables of articles, tables of posts about them, and tables of posts that name links."""

from collections.abc import Sequence

import polars as pl

from gdmfn.data.account import Account, Table, some
from gdmfn.data.assemble import assemble
from gdmfn.data.cells import AmbiguousDates, typed
from gdmfn.data.columns.choices import Choices, guess_all
from gdmfn.data.columns.guessing import Guess
from gdmfn.data.columns.names import column_name, name_words
from gdmfn.data.dataset import ARTICLE_COLUMNS, POST_COLUMNS, PROFILE_COLUMNS, Dataset
from gdmfn.data.readers.shared_links import split_by_link
from gdmfn.data.sheets import read_sheets
from gdmfn.data.sheets.sheet import Sheet
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_TYPES = ARTICLE_COLUMNS | POST_COLUMNS | PROFILE_COLUMNS


class NoArticles(UserError):
    """The tables can be read, but none of them holds articles."""


def read(files: list[SourceFile], progress: Progress, choices: Choices) -> Dataset:
    account = Account()
    reading, sorting = progress.split([1, 1])
    sheets = read_sheets(files, reading, account.notes)
    sorting.report("Sorting out the columns")
    guesses = guess_all(sheets, choices)
    check_usable(sheets, guesses)
    parts: dict[str, list[pl.DataFrame]] = {}
    for sheet, guess in zip(sheets, guesses, strict=True):
        if guess.is_usable:
            parts.setdefault(guess.kind, []).append(_typed(sheet, guess, choices, account))
        else:
            account.skipped(
                "articles", f"rows of {sheet.name}, which holds no articles", sheet.rows
            )
    tables = {kind: pl.concat(alike, how="diagonal") for kind, alike in parts.items()}
    articles, posts = tables.get("articles"), tables.get("posts")
    if "links" in tables:
        articles, linked = split_by_link(tables["links"], articles, account)
        posts = linked if posts is None else pl.concat([posts, linked], how="diagonal")
    return assemble(pl.DataFrame() if articles is None else articles, posts, account=account)


def check_usable(sheets: Sequence[Sheet], guesses: Sequence[Guess]) -> None:
    """A table without text is refused, unless it only came along with one that has some."""
    has_articles = any(guess.is_usable and guess.kind != "posts" for guess in guesses)
    for sheet, guess in zip(sheets, guesses, strict=True):
        names = {*map(column_name, sheet.written)}
        links = names & {"article_id", "user_id"}
        if len(links) == 1 and len(sheets) > 1 and guess.kind == "articles":
            only_text = not guess.columns.keys() & {"title", "label"}
            if only_text and ("text" in names or "article_id" in names or not sheet.incidental):
                (missing,) = {"article_id", "user_id"} - links
                raise UserError(
                    f"{sheet.name} looks like posts but has no '{missing}' column. Add one."
                )
        if not guess.is_usable and not (sheet.incidental and has_articles):
            if not sheet.rows:
                raise NoArticles(f"{sheet.name} has no articles, only a header. Add some rows.")
            raise NoArticles(
                f"{sheet.name} has no text column: none of its columns ({some(sheet.written)}) "
                "seems to hold a title or a text. If one does, choose it as the text."
            )
    if not has_articles:
        raise NoArticles(
            f"{sheets[0].name} holds posts, but there is no table of articles. "
            "Import the two together."
        )


def _typed(sheet: Sheet, guess: Guess, choices: Choices, account: Account) -> pl.DataFrame:
    """The columns that have a role, under the role's name."""
    rows = _data_rows(sheet, "articles" if guess.kind == "articles" else "posts", account)
    used, converted = {}, []
    for role, header in guess.columns.items():
        column = sheet.column(header, rows).alias(role).to_frame()
        if role == "user_id" and name_words(header) & {"username", "name", "handle"}:
            # '@Owl' and 'owl' are one account, though ids that differ in case are two.
            column = column.with_columns(pl.col(pl.String).str.strip_chars("@ ").str.to_lowercase())
        try:
            converted += typed(column, _TYPES, sheet.name, account.notes).get_columns()
            used[role] = header
        except AmbiguousDates as error:
            # A guess must not stop an import that would do without it.
            if column_name(header) == role or header in choices.values():
                raise
            account.notes.append(f"{error} Until then, they are left out.")
    account.columns[sheet.name] = used
    unused = [header for header in sheet.written if header not in used.values()]
    if unused:
        account.notes.append(f"In {sheet.name}, these columns were not used: {some(unused)}.")
    if "tweet_ids" in map(column_name, unused):
        account.notes.append(
            f"In {sheet.name}, the tweet ids give no users, so they link no articles. For that, "
            "add a table of posts with 'article_id' and 'user_id'."
        )
    return pl.DataFrame(converted).with_columns(file=pl.lit(sheet.name))


def _data_rows(sheet: Sheet, table: Table, account: Account) -> pl.DataFrame:
    account.skipped(table, f"rows above the header of {sheet.name}", sheet.title_rows)
    named = {name: cell for name, cell in sheet.written.items() if cell}
    if len(named) < 2 or any(sheet.table[name].dtype != pl.String for name in named):
        return sheet.table
    # Files that were joined end to end bring their headers along.
    again = pl.all_horizontal(
        pl.lit(sheet.table[name]).eq_missing(cell) for name, cell in named.items()
    )
    rows = sheet.table.filter(~again)
    account.skipped(table, f"copies of the header in {sheet.name}", len(sheet.table) - len(rows))
    return rows
