"""The one shape that every reader produces and every view consumes."""

import hashlib
import io
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.account import ColumnsRead, RowCount
from gdmfn.errors import UserError

URL = r"(?i)(?:https?://|www\.)[!-~]+"
TIME = pl.Datetime("us", "UTC")
Columns = dict[str, pl.DataType | type[pl.DataType]]

_NOTICE = (
    r"(?i)cookie|javascript|captcha|\b(40[0-9]|50[0-9])\b|not found|access denied|forbidden|error"
    r"|robot|subscri|sign in|log ?in|unavailable|not available|browser|privacy"
    r"|\[(removed|deleted)\]"
)
_COPIES_OF_A_NOTICE = 3
_LONGEST_NOTICE, _MOST_HEADLINES = 1000, 10

ARTICLE_COLUMNS: Columns = {
    "id": pl.String,
    "title": pl.String,
    "text": pl.String,
    "label": pl.String,
    "group": pl.String,
    "published": TIME,
    "source": pl.String,
    "url": pl.String,
    "shares": pl.Float64,  # reach, where there are no posts to count; never a feature
}
POST_COLUMNS: Columns = {
    "id": pl.String,
    "article_id": pl.String,
    "user_id": pl.String,
    "time": TIME,
    "delay": pl.Float64,  # seconds since the article first appeared
    "text": pl.String,
    "is_source": pl.Boolean,  # the post is the article itself, as a thread's first tweet is
}
PROFILE_COLUMNS: Columns = {
    "screen_name": pl.String,
    "followers_count": pl.Float64,
    "friends_count": pl.Float64,
    "statuses_count": pl.Float64,
    "favourites_count": pl.Float64,
    "listed_count": pl.Float64,
    "verified": pl.Boolean,
    "geo_enabled": pl.Boolean,
    "url": pl.String,
}


def text_key(text: pl.Expr) -> pl.Expr:
    """Equal for texts that differ only in case or spacing."""
    return (
        text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
    )


def wording_key(text: pl.Expr) -> pl.Expr:
    """The same without links; null if nothing is left."""
    return text_key(text.str.replace_all(URL, " ")).replace("", None)


def is_notice(copies: pl.Expr) -> pl.Expr:
    """Whether a `text` with so many copies is likely a cookie notice or an error page."""
    return (copies >= _COPIES_OF_A_NOTICE) & pl.col("text").str.head(300).str.contains(_NOTICE)


def codes(values: pl.Series) -> np.ndarray:
    """A number from 1 for each distinct text, in their order. Null counts as the empty text."""
    return values.fill_null("").rank("dense").to_numpy()


def positions(values: pl.Series, among: pl.Series) -> np.ndarray:
    """The index of each value in `among`, whose values are distinct; −1 where it is missing."""
    index = among.alias("value").to_frame().with_row_index()
    found = values.alias("value").to_frame().join(index, "value", "left", maintain_order="left")
    return found["index"].cast(pl.Int32).fill_null(-1).to_numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Articles, the posts about them, and the users who wrote the posts.

    `platform` names where the user ids come from, when that is known. `notes` say what the
    reader merged, skipped or left unused. `invented` marks the built-in demo. `numbered` means
    that the articles' ids are only row numbers. The last `test_articles` are a fixed test set.
    `look_out_for` is the label that marks a lead. `row_counts` account for every row that was
    read, and `columns_read` says which header played which role in each table.
    """

    articles: pl.DataFrame
    posts: pl.DataFrame
    users: pl.DataFrame
    platform: str | None = None
    notes: tuple[str, ...] = ()
    invented: bool = False
    numbered: bool = False
    test_articles: int = 0
    look_out_for: str | None = None
    row_counts: tuple[RowCount, ...] = ()
    columns_read: ColumnsRead = field(default_factory=dict)

    def __len__(self) -> int:
        return self.articles.height

    def __repr__(self) -> str:
        return f"Dataset({len(self)} articles, {self.posts.height} posts, labels={self.labels})"

    @cached_property
    def labels(self) -> dict[str, int]:
        """Articles in each class, in alphabetical order."""
        counts = self.articles["label"].drop_nulls().value_counts().rows()
        return dict(sorted(counts, key=lambda item: item[0].lower()))

    @cached_property
    def texts(self) -> pl.Series:
        """Each article's title and text together."""
        joined = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
        return self.articles.select(text=joined).to_series()

    @cached_property
    def bodies(self) -> pl.Series:
        """Each article's text, or null where that is a placeholder.

        A story that is spread under several headlines is none, or its copies would span folds.
        """
        titles = pl.col("title").n_unique().over("text")
        short = pl.col("text").str.len_chars() <= _LONGEST_NOTICE
        placeholder = (titles > _MOST_HEADLINES) | (short & is_notice(titles))
        return self.articles.select(pl.when(~placeholder).then("text"))["text"]

    @cached_property
    def wordings(self) -> pl.Series:
        """Equal for articles with the same text, whatever their case, spacing and links.

        A long body is the same article under another headline. A short one need not be.
        """
        body = pl.when(self.bodies.str.len_chars() >= 100).then("text").otherwise(self.texts)
        without_words = pl.concat_str(pl.lit("\n"), "id")
        return self.articles.select(wording=wording_key(body).fill_null(without_words)).to_series()

    @cached_property
    def targets(self) -> np.ndarray:
        """Each article's class as an index into `labels`; negative if it has no label."""
        return positions(self.articles["label"], pl.Series(list(self.labels), dtype=pl.String))

    @cached_property
    def post_articles(self) -> np.ndarray:
        """The row of each post's article."""
        return positions(self.posts["article_id"], self.articles["id"])

    @cached_property
    def post_counts(self) -> np.ndarray:
        return np.bincount(self.post_articles, minlength=len(self))

    @cached_property
    def engagements(self) -> sp.csr_array:
        """`B`: the 0/1 matrix of articles × users."""
        return self.engagements_of(self.users["id"])

    @cached_property
    def connected(self) -> np.ndarray:
        """Which articles share a user with another."""
        return self.engagements @ (self.engagements.sum(axis=0) > 1) > 0

    def engagements_of(self, user_ids: pl.Series) -> sp.csr_array:
        """`B` with a column for each of `user_ids`; other users are left out."""
        users = positions(self.posts["user_id"], user_ids)
        known = users >= 0
        entries = np.ones(known.sum(), np.float32), (self.post_articles[known], users[known])
        return sp.csr_array(entries, shape=(len(self), len(user_ids))).sign()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all but labels and shares: the key of all that is cached from this data."""
        digest = hashlib.sha256()
        for table in (self.articles.drop("label", "shares"), self.posts, self.users):
            for part in table.iter_slices(100_000):
                digest.update(part.clear().write_csv().encode())
                for rows in part.iter_slices(10_000):
                    rows.write_csv(text := io.BytesIO(), include_header=False)
                    digest.update(text.getbuffer())
        return digest.hexdigest()[:32]

    def row_of(self, id_: str) -> int:
        if (row := self.articles["id"].index_of(id_)) is None:
            raise UserError(f"There is no article with the id '{id_}' in this dataset.")
        return row

    def without_labels(self) -> "Dataset":
        return replace(self, articles=self.articles.with_columns(label=pl.lit(None, pl.String)))

    @cached_property
    def _searched(self) -> pl.Series:
        return (self.texts + " " + self.articles["id"]).str.to_lowercase()

    def search(self, query: str) -> np.ndarray:
        """Which articles hold every word of `query` in their title, text or id."""
        found = np.ones(len(self), bool)
        for word in query.lower().split():
            found &= self._searched.str.contains(word, literal=True).to_numpy()
        return found
