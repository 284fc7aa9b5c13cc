"""Own data: a table of articles and, if there is one, a table of posts, as CSV or Parquet."""

import polars as pl

from gdmfn.data.assemble import assemble
from gdmfn.data.cells import typed
from gdmfn.data.dataset import ARTICLE_COLUMNS, POST_COLUMNS, PROFILE_COLUMNS, Dataset
from gdmfn.data.delimited import column_name, read_delimited
from gdmfn.data.readers import checkthat
from gdmfn.data.sources import SourceFile
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_POST_COLUMNS = {
    name: POST_COLUMNS[name] for name in ("id", "article_id", "user_id", "time", "text")
} | PROFILE_COLUMNS
_KNOWN = {*ARTICLE_COLUMNS, *_POST_COLUMNS}


def recognises(file: SourceFile) -> bool:
    return file.path.suffix.lower() in (".csv", ".tsv", ".parquet")


uses = recognises


def read(files: list[SourceFile], progress: Progress) -> Dataset:
    files = [file for file in files if recognises(file)]
    notes: list[str] = []
    articles: list[pl.DataFrame] = []
    posts: list[pl.DataFrame] = []
    for index, file in enumerate(files):
        name = file.path.name
        progress.report(f"Reading {name}", index / len(files))
        table = _table(file)
        is_posts = {"article_id", "user_id"} <= {*table.columns}
        if not is_posts:
            _check_articles(table, name, alone=len(files) == 1)
            if "article_id" in table and "id" not in table:
                table = table.rename({"article_id": "id"})
        columns = _POST_COLUMNS if is_posts else ARTICLE_COLUMNS
        if unused := [column for column in table.columns if column not in columns]:
            notes.append(f"In {name}, these columns were not used: {_some(unused)}.")
        (posts if is_posts else articles).append(typed(table, columns, name, notes))
    if not articles:
        raise UserError(
            f"{files[0].path.name} holds posts, but there is no table of articles. "
            "Import the two together."
        )
    all_posts = pl.concat(posts, how="diagonal") if posts else None
    return assemble(pl.concat(articles, how="diagonal"), all_posts, notes=notes)


def _table(file: SourceFile) -> pl.DataFrame:
    """The file's named columns, under their standard names."""
    name = file.path.name
    if file.path.suffix.lower() == ".parquet":
        try:
            table = pl.read_parquet(file.read())
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise UserError(f"{name} is damaged or is not Parquet. Save it again.") from error
        header = table.columns
    elif (text := file.text()).strip():
        header, table = read_delimited(text, name, _KNOWN)
    else:
        raise UserError(f"{name} is empty. Choose a file that holds articles.")
    names = [column_name(cell) for cell in header]
    if twice := [column for column in names if column in _KNOWN and names.count(column) > 1]:
        raise UserError(f"{name} has two columns named '{twice[0]}'. Rename or remove one.")
    named = pl.DataFrame({new: old for new, old in zip(names, table, strict=True) if new})
    return named.rename(checkthat.standard_names(names))


def _check_articles(table: pl.DataFrame, file: str, alone: bool) -> None:
    columns = {*table.columns}
    links = columns & {"article_id", "user_id"}
    if links and not alone and not columns & {"title", "label"}:
        (missing,) = {"article_id", "user_id"} - links
        raise UserError(f"{file} looks like posts but has no '{missing}' column. Add one.")
    if not columns & {"title", "text"}:
        raise UserError(
            f"{file} has no text: none of its columns ({_some(table.columns)}) is named 'title' "
            "or 'text'. Give that name to the column that holds the articles' words."
        )


def _some(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:12]) + (", …" if len(names) > 12 else "")
