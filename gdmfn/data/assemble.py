"""The rules that hold for every reader: from raw rows to a clean Dataset."""

from itertools import count

import polars as pl

from gdmfn.data.account import Account, Table
from gdmfn.data.cells import NOT_AVAILABLE, is_rounded
from gdmfn.data.class_names import obvious_warning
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


def assemble(
    articles: pl.DataFrame,
    posts: pl.DataFrame | None = None,
    platform: str | None = None,
    account: Account | None = None,
) -> Dataset:
    """Build a Dataset. Any column may be missing; posts carry their users' profile fields.

    Articles from several files may say which in a column `file`.
    """
    account = account or Account()
    files = articles["file"] if "file" in articles else pl.repeat(0, len(articles), eager=True)
    articles = conform(articles, ARTICLE_COLUMNS)
    posts = conform(pl.DataFrame() if posts is None else posts, POST_COLUMNS | PROFILE_COLUMNS)

    articles = articles.with_columns(map(_one_spelling, articles.select("label", "group")))
    numbered = articles["id"].is_null().all()
    if _has_repeats(articles["id"]):
        blurred = _blurred_ids(articles["id"], files)
        articles, posts = _clear_ids(blurred, articles, posts, account)
        articles = _merge_repeats(articles, "articles", account)
        numbered = _has_repeats(articles["id"]) or (len(blurred) > 0 and posts.is_empty())
    articles = _identify(articles, posts, numbered, account)
    articles = _drop_empty(articles, posts, account)

    if _has_repeats(posts["id"]):
        posts = posts.with_columns(id=pl.when(~is_rounded(pl.col("id"))).then("id"))
        posts = _merge_repeats(posts, "posts", account)
    posts = _link(posts, articles, account)
    posts = _clear_false_users(posts, account)
    return Dataset(
        articles,
        posts.select(*POST_COLUMNS),
        _users(posts),
        platform,
        tuple(account.notes),
        numbered=numbered,
        look_out_for=obvious_warning(articles["label"].drop_nulls().unique().to_list()),
        row_counts=account.closed(articles.height, posts.height),
        columns_read=account.columns,
    )


def conform(table: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Exactly these columns, with text trimmed and blank text missing."""
    return pl.DataFrame(
        _tidied(table[name].cast(kind))
        if name in table
        else pl.repeat(None, table.height, dtype=kind, eager=True).alias(name)
        for name, kind in columns.items()
    )


def _tidied(values: pl.Series) -> pl.Series:
    if values.dtype != pl.String:
        return values
    if values.str.contains("\r", literal=True).any():
        values = values.str.replace_all("\r\n?", "\n")
    return values.str.strip_chars().replace("", None)


def _one_spelling(values: pl.Series) -> pl.Series:
    """Spell values that differ only in case or spacing as most rows do."""
    composed = pl.col("written").str.normalize("NFC")
    spellings = (
        values.alias("written").drop_nulls().value_counts()
        .with_columns(spelt=composed, count=pl.col("count").sum().over(composed))
        .sort("count", "spelt")
        .select("written", pl.col("spelt").last().over(text_key(composed)))
        .filter(pl.col("written") != pl.col("spelt"))
    )  # fmt: skip
    return values.replace(*spellings) if spellings.height else values


def _has_repeats(ids: pl.Series) -> bool:
    given = ids.drop_nulls()
    return given.n_unique() < len(given)


def _blurred_ids(ids: pl.Series, files: pl.Series) -> pl.Series:
    """Rounded ids that a file has more than once. In two files, one may be the same article."""
    rounded = pl.DataFrame({"id": ids, "file": files}).filter(is_rounded(pl.col("id")))
    return rounded.filter(rounded.is_duplicated())["id"]


def _clear_ids(
    blurred: pl.Series, articles: pl.DataFrame, posts: pl.DataFrame, account: Account
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """These ids tell neither the articles nor their posts apart."""
    if blurred.is_empty():
        return articles, posts
    problem = f"rounded by a spreadsheet, such as {blurred[0]}"
    kept = posts.filter(~pl.col("article_id").is_in(blurred.implode()).fill_null(False))
    if posts.height and kept.is_empty():
        raise UserError(
            f"The articles' ids were {problem}, so the posts cannot be matched to them. "
            "Export both tables again with the ids as text."
        )
    account.notes.append(
        f"Articles that were numbered because their ids were {problem}: {len(blurred):,}. "
        "Save that column as text to keep the ids."
    )
    account.skipped("posts", "posts whose article's id was rounded", posts.height - kept.height)
    keeps_id = ~pl.col("id").is_in(blurred.implode())
    return articles.with_columns(id=pl.when(keeps_id).then("id")), kept


def _merge_repeats(table: pl.DataFrame, kind: Table, account: Account) -> pl.DataFrame:
    shared = table.with_row_index("row").filter(
        pl.col("id").is_not_null() & pl.col("id").is_duplicated()
    )
    # Two programs may save one text with other kinds of space, or with its accents apart.
    shared = shared.with_columns(pl.col(pl.String).str.normalize("NFKC"))
    # An article that was collected twice may differ in its count; the first stands.
    shared = shared.drop("shares", strict=False)
    repeats = shared.filter(~pl.struct(pl.exclude("row")).is_first_distinct())["row"]
    account.merged(kind, f"{kind[:-1]} rows that repeat an id with the same content", len(repeats))
    return table.filter(~pl.int_range(pl.len()).is_in(repeats.implode()))


def _identify(
    articles: pl.DataFrame, posts: pl.DataFrame, numbered: bool, account: Account
) -> pl.DataFrame:
    """Give every article an id of its own."""
    given = articles["id"].drop_nulls()
    number = pl.int_range(1, pl.len() + 1).cast(pl.String)
    repeated = given.filter(given.is_duplicated()) if numbered else given.clear()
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
        account.notes.append(f"{problem}, so the rows were numbered instead.")
    if numbered:
        return articles.with_columns(id=number)
    if len(given) == articles.height:
        return articles
    marks = ("row-" if not tries else f"row{tries}-" for tries in count())
    taken = {*given.str.extract(r"^(row\d*-)")}
    prefix = next(mark for mark in marks if mark not in taken)
    return articles.with_columns(pl.col("id").fill_null(pl.lit(prefix) + number))


def _drop_empty(articles: pl.DataFrame, posts: pl.DataFrame, account: Account) -> pl.DataFrame:
    has_posts = pl.col("id").is_in(posts["article_id"].unique().implode())
    kept = articles.filter(pl.col("title").is_not_null() | pl.col("text").is_not_null() | has_posts)
    if kept.is_empty():
        raise UserError("There are no articles: add at least one row with a title or a text.")
    account.skipped("articles", "articles with no title, text or posts", len(articles) - len(kept))
    return kept


def _link(posts: pl.DataFrame, articles: pl.DataFrame, account: Account) -> pl.DataFrame:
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
        account.skipped(
            "posts", f"posts whose article is missing, such as '{example or ''}'", strays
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


def _clear_false_users(posts: pl.DataFrame, account: Account) -> pl.DataFrame:
    """Placeholders and rounded ids stand for many people, so they must link nothing."""
    user = pl.col("user_id")
    rounded = is_rounded(user)
    if example := posts.select(user.filter(rounded)).to_series().to_list():
        account.notes.append(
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
