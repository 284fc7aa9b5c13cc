"""The rules that hold for every reader: from raw rows to a clean Dataset."""

from collections.abc import Iterable

import polars as pl

from gdmfn.data.cells import NOT_AVAILABLE
from gdmfn.data.dataset import (
    ARTICLE_COLUMNS,
    POST_COLUMNS,
    PROFILE_COLUMNS,
    Columns,
    Dataset,
    text_key,
)
from gdmfn.errors import UserError

PLACEHOLDER_USERS = ["[deleted]", "[removed]", "none", "-", *NOT_AVAILABLE]
# What a spreadsheet makes of a long number: different users would look like one.
ROUNDED_ID = r"^\d([.,]\d+)?[eE]\+\d+$"


def assemble(
    articles: pl.DataFrame,
    posts: pl.DataFrame | None = None,
    platform: str | None = None,
    notes: Iterable[str] = (),
) -> Dataset:
    """Build a Dataset. Any column may be missing; posts carry their users' profile fields."""
    notes = list(notes)
    articles = _conform(articles, ARTICLE_COLUMNS)
    posts = _conform(pl.DataFrame() if posts is None else posts, POST_COLUMNS | PROFILE_COLUMNS)

    articles = articles.with_columns(_one_spelling("label"), _one_spelling("group"))
    articles = _merge_repeats(articles, "article", notes)
    given = articles["id"].drop_nulls()
    numbered = given.is_empty() or given.is_duplicated().any()
    articles = _identify(articles, posts, numbered, notes)
    articles = _drop_empty(articles, posts, notes)

    posts = _merge_repeats(posts, "post", notes)
    posts = _link(posts, articles, notes)
    posts = _clear_false_users(posts, notes)
    return Dataset(
        articles,
        posts.select(*POST_COLUMNS),
        _users(posts),
        platform,
        tuple(notes),
        numbered=numbered,
    )


def _conform(table: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Exactly these columns, with text trimmed and blank text missing."""
    missing = [pl.repeat(None, table.height, dtype=kind, eager=True).alias(name)
               for name, kind in columns.items() if name not in table]  # fmt: skip
    table = pl.DataFrame([*table, *missing])
    table = table.select(pl.col(name).cast(kind) for name, kind in columns.items())
    trimmed = pl.col(pl.String).str.replace_all("\r\n?", "\n").str.strip_chars()
    return table.with_columns(trimmed.replace("", None))


def _one_spelling(name: str) -> pl.Expr:
    """Spell values that differ only in case or spacing as most rows do."""
    value = pl.col(name).str.normalize("NFC")
    return value.mode().max().over(text_key(value))


def _merge_repeats(table: pl.DataFrame, noun: str, notes: list[str]) -> pl.DataFrame:
    shared = table.with_row_index("row").filter(
        pl.col("id").is_not_null() & pl.col("id").is_duplicated()
    )
    # Two programs may save one text with other kinds of space, or with its accents apart.
    shared = shared.with_columns(pl.col(pl.String).str.normalize("NFKC"))
    repeats = shared.filter(~pl.struct(pl.exclude("row")).is_first_distinct())["row"]
    if repeats.is_empty():
        return table
    notes.append(f"Merged {noun} rows that repeat an id with the same content: {len(repeats):,}.")
    return table.filter(~pl.int_range(pl.len()).is_in(repeats.implode()))


def _identify(
    articles: pl.DataFrame, posts: pl.DataFrame, numbered: bool, notes: list[str]
) -> pl.DataFrame:
    """Give every article an id of its own."""
    given = articles["id"].drop_nulls()
    number = pl.int_range(1, pl.len() + 1).cast(pl.String)
    repeated = given.filter(given.is_duplicated())
    if posts.height and given.is_empty():
        raise UserError(
            "The articles have no ids, so the posts cannot be matched to them. "
            "Add an 'id' column that holds the values in the posts' 'article_id'."
        )
    if len(repeated):
        problem = f"The id '{repeated[0]}' belongs to articles with different content"
        if posts.height:
            raise UserError(
                f"{problem}, so the posts cannot be matched to them. Give each article its own id."
            )
        notes.append(f"{problem}, so the rows were numbered instead.")
    if numbered:
        return articles.with_columns(id=number)
    prefix = "row-"
    while given.str.starts_with(prefix).any():
        prefix += "-"
    return articles.with_columns(pl.col("id").fill_null(pl.lit(prefix) + number))


def _drop_empty(articles: pl.DataFrame, posts: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    has_posts = pl.col("id").is_in(posts["article_id"].unique().implode())
    kept = articles.filter(pl.col("title").is_not_null() | pl.col("text").is_not_null() | has_posts)
    if kept.is_empty():
        raise UserError("There are no articles: add at least one row with a title or a text.")
    if skipped := articles.height - kept.height:
        notes.append(f"Skipped articles with no title, text or posts: {skipped:,}.")
    return kept


def _link(posts: pl.DataFrame, articles: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Keep the posts whose article exists, and place each in that article's timeline."""
    context = articles.select("published", article_id="id", article_text="text")
    linked = posts.join(context, "article_id", maintain_order="left")
    if strays := posts.height - linked.height:
        example = posts.join(context, "article_id", "anti", maintain_order="left")["article_id"][0]
        if linked.is_empty():
            raise UserError(
                f"No post belongs to an article: 'article_id' holds values like '{example or ''}', "
                f"and the articles' 'id' values like '{articles['id'][0]}'. Make the two match."
            )
        notes.append(
            f"Skipped posts whose article is missing, such as '{example or ''}': {strays:,}."
        )
    # A bare date is midnight, hours before the article really appeared.
    published = pl.when(pl.col("published").dt.time() != pl.time(0)).then("published")
    appeared = pl.min_horizontal(published, pl.col("time").min().over("article_id"))
    same_text = (pl.col("text") == pl.col("article_text")).fill_null(False)
    first_copy = same_text & (same_text.cum_sum().over("article_id", order_by="time") == 1)
    return linked.with_columns(
        pl.col("delay").fill_null((pl.col("time") - appeared).dt.total_seconds()).clip(0),
        pl.col("is_source").fill_null(first_copy),
    )


def _clear_false_users(posts: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Placeholders and rounded ids stand for many people, so they must link nothing."""
    user = pl.col("user_id")
    rounded = user.str.contains(ROUNDED_ID)
    if example := posts.select(user.filter(rounded)).to_series().to_list():
        notes.append(
            f"Posts whose user id was rounded by a spreadsheet, such as {example[0]}, link no "
            f"articles: {len(example):,}. Save that column as text to keep the links."
        )
    real = ~rounded & ~user.str.to_lowercase().is_in(PLACEHOLDER_USERS)
    return posts.with_columns(user_id=pl.when(real).then(user))


def _users(posts: pl.DataFrame) -> pl.DataFrame:
    """Each user's earliest known profile."""
    return (
        posts.select("time", *PROFILE_COLUMNS, id="user_id")
        .drop_nulls("id")
        .sort("time", nulls_last=True, maintain_order=True)
        .group_by("id", maintain_order=True)
        .agg(pl.col(*PROFILE_COLUMNS).first(ignore_nulls=True))
    )
