"""One flat table of posts that each name a link and a user: every link becomes an article."""

import polars as pl

from gdmfn.data.account import Account
from gdmfn.data.assemble import conform
from gdmfn.data.cells import NOT_AVAILABLE, is_rounded
from gdmfn.data.dataset import ARTICLE_COLUMNS, POST_COLUMNS, PROFILE_COLUMNS, text_key

_TRACKING = r"(?i)([?&])((utm_\w+|fbclid|gclid|igshid|mc_[ce]id|ref_src|smid|ocid|cmpid)=[^&]*&?)+"


def split_by_link(
    rows: pl.DataFrame, articles: pl.DataFrame | None, account: Account
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The articles and the posts. A link that one of `articles` has belongs to that article."""
    rows = conform(rows, ARTICLE_COLUMNS | POST_COLUMNS | PROFILE_COLUMNS)
    rows = rows.with_columns(_first_link(pl.col("url")))
    own_id = pl.when(~is_rounded(pl.col("article_id"))).then("article_id")
    key = pl.coalesce(own_id, _link_key(pl.col("url")))
    rows = rows.with_columns(article_id=key)
    if articles is not None:
        articles = conform(articles, ARTICLE_COLUMNS)
        link = _link_key(pl.col("url"))
        articles = articles.with_columns(pl.col("id").fill_null(link))
        ids = articles.select("id", link=link).drop_nulls().unique("link", keep="first")
        rows = rows.with_columns(pl.col("article_id").replace(ids["link"], ids["id"]))
    has_words = pl.col("title").is_not_null() | pl.col("text").is_not_null()
    kept = rows.filter(pl.col("article_id").is_not_null() | has_words)
    account.skipped("posts", "posts with neither a link nor a text", rows.height - kept.height)
    if unlinked := kept["article_id"].null_count():
        account.notes.append(f"Posts without a link, each kept as an article: {unlinked:,}.")
    number = pl.format("post-{}", pl.int_range(1, pl.len() + 1))
    posts = kept.with_columns(pl.col("article_id").fill_null(number))
    if articles is None and _has_an_id_an_article(posts):
        posts = posts.with_columns(article_id="id")
    new = (
        posts
        if articles is None
        else posts.join(
            articles, left_on="article_id", right_on="id", how="anti", maintain_order="left"
        )
    )
    found = _articles(new, account)
    all_articles = found if articles is None else pl.concat([articles, found], how="diagonal")
    return all_articles, posts.drop("url")


def _has_an_id_an_article(posts: pl.DataFrame) -> bool:
    """Where no link repeats, the rows are articles already and keep their ids."""
    ids = posts["id"].drop_nulls()
    return ids.n_unique() == posts["article_id"].n_unique() == posts.height


def _first_link(cell: pl.Expr) -> pl.Expr:
    """A cell may list several links, or none as '[]'."""
    first = cell.str.extract(r"^\[\s*['\x22]([^'\x22]+)").fill_null(cell.str.extract(r"^(\S+)"))
    return pl.when(~first.str.to_lowercase().is_in(["[]", "-", "none", *NOT_AVAILABLE])).then(first)


def _link_key(link: pl.Expr) -> pl.Expr:
    """Equal for addresses that differ only in their scheme, `www.`, tracking codes or anchor."""
    bare = link.str.replace(r"(?i)^(https?://)?(www\.)?", "").str.replace(r"#[^/!]*$", "")
    bare = bare.str.replace_all(_TRACKING, "$1").str.strip_chars_end("?&/")
    bare = bare.str.replace("/?", "?", literal=True)
    host, rest = bare.str.extract(r"^([^/]*)"), bare.str.replace(r"^[^/]*", "")
    return (host.str.to_lowercase() + rest).replace("", None)


def _articles(posts: pl.DataFrame, account: Account) -> pl.DataFrame:
    """Each field from the earliest post that has it."""

    def earliest(name: str) -> pl.Expr:
        return (
            pl.col(name)
            .sort_by("time", nulls_last=True, maintain_order=True)
            .first(ignore_nulls=True)
        )

    articles = (
        posts.with_columns(label_key=text_key(pl.col("label")))
        .group_by(id="article_id", maintain_order=True)
        .agg(
            *map(earliest, ["title", "text", "label", "group", "source", "url"]),
            pl.col("shares").max(),
            published=pl.col("published").min().fill_null(pl.col("time").min()),
            rows=pl.col("text").count(),
            texts=pl.col("text").drop_nulls().n_unique(),
            labels=pl.col("label_key").drop_nulls().n_unique(),
        )
    )
    if disputed := (articles["labels"] > 1).sum():
        account.notes.append(
            f"Links left without a label, as their posts differ on it: {disputed:,}."
        )
    # Where the rows of a link differ in their text, that text is the posts' and not the article's.
    own_words = (articles["texts"] > 1).sum() > (articles["rows"] > 1).sum() / 4
    if (
        borrowed := own_words
        and articles.select((pl.col("title").is_null() & pl.col("text").is_not_null()).sum()).item()
    ):
        account.notes.append(
            f"Links with no title, which take their first post's text: {borrowed:,}."
        )
    wordless = pl.col("title").is_null() & pl.col("text").is_null()
    return articles.with_columns(
        title=pl.when(wordless).then("url").otherwise("title"),
        text=pl.when(pl.col("title").is_null() | (not own_words)).then("text"),
        label=pl.when(pl.col("labels") == 1).then("label"),
    ).drop("rows", "texts", "labels")
