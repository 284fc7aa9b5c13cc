"""Guessing each column's role: by the user's word, then by its name, then by its values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import polars as pl

from gdmfn.data.class_names import CLASS_WORDS
from gdmfn.data.columns.names import column_name, name_rank, name_words
from gdmfn.data.columns.values import Values
from gdmfn.data.dataset import ARTICLE_COLUMNS, PROFILE_COLUMNS, text_key
from gdmfn.data.sheets.sheet import FILE_NAME, Sheet
from gdmfn.errors import UserError

# A row is an article, a post about an article of another table, or a post that brings its own.
Kind = Literal["articles", "posts", "links"]
_POST_ROLES = ["article_id", "user_id", "id", "time", "text", *PROFILE_COLUMNS]
ROLES_OF: dict[Kind, list[str]] = {
    "articles": [*ARTICLE_COLUMNS],
    "posts": _POST_ROLES,
    "links": [*dict.fromkeys([*_POST_ROLES, *ARTICLE_COLUMNS])],
}
# What a column must hold if its name is not the role's own.
_FITS: dict[str, Callable[[Values], bool]] = {
    "id": lambda values: values.are_ids,
    "title": lambda values: values.are_words,
    "text": lambda values: values.are_words and (values.words >= 2 or values.variety > 0.5),
    "published": lambda values: values.are_times,
    "time": lambda values: values.are_times,
    "source": lambda values: not values.are_numbers,
    "url": lambda values: values.are_links,
    "shares": lambda values: values.are_counts,
    "user_id": lambda values: not values.are_links or values.variety < 1,
}
_MEASURES = {"count", "counts", "score", "scores", "prob", "probability", "confidence", "num", "n"}
_MEASURES |= {"total", "votes", "percent", "pred", "predicted", "prediction", "reports", "flags"}
_NOT_THE_ARTICLES = {"user", "author", "profile", "avatar", "image", "img", "photo", "thumbnail"}
_NOT_THE_ARTICLES |= {"media", "video", "source", "bio", "parent", "agent"}
_OWN_ADDRESS = r"/(status|statuses|posts|comments|permalink)/"


@dataclass(frozen=True)
class Guess:
    kind: Kind
    columns: dict[str, str]  # role → header

    @property
    def is_usable(self) -> bool:
        return self.kind != "articles" or bool(self.columns.keys() & {"title", "text"})


def guess_columns(sheet: Sheet, chosen: Mapping[str, str], alone: bool) -> Guess:
    """`chosen` gives some roles a header, or '' for none. `alone`: there is no other table."""
    columns = _Columns(sheet, chosen)
    kind = columns.find_kind(alone)
    roles = ROLES_OF[kind]
    for role in roles:
        columns.take(role, columns.own_name(role))
    if kind != "posts":
        columns.take("label", columns.named_label())
    for role in roles:
        columns.take(role, columns.named(role))
    if kind != "posts":
        columns.take_by_values(kind)
    return Guess(kind, {role: header for role in roles if (header := columns.taken.get(role))})


class _Columns:
    """A sheet's columns, as they are handed out to roles."""

    def __init__(self, sheet: Sheet, chosen: Mapping[str, str]) -> None:
        self.sheet, self.taken = sheet, dict(chosen)
        self.values = {column.name: Values(column) for column in sheet.sample}

    def take(self, role: str, header: str | None) -> None:
        if header:
            self.taken.setdefault(role, header)

    def free(self) -> dict[str, Values]:
        taken = {*self.taken.values()}
        return {h: values for h, values in self.values.items() if h not in taken and values.filled}

    def own_name(self, role: str) -> str | None:
        if role in self.taken:
            return self.taken[role]
        free = [header for header in self.values if header not in self.taken.values()]
        found = [header for header in free if column_name(self.sheet.written[header]) == role]
        if len(found) > 1:
            raise UserError(
                f"{self.sheet.name} has two columns named '{role}'. Rename or remove one."
            )
        return next(iter(found), None)

    def all_named(self, role: str) -> list[str]:
        """The free columns that have one of the role's names, the likeliest first."""
        ranks = {header: name_rank(header, role) for header in self.free()}
        found = {header: rank for header, rank in ranks.items() if rank is not None}
        return sorted(found, key=found.__getitem__)

    def named(self, role: str) -> str | None:
        if role in self.taken or role == "label":
            return self.taken.get(role)
        fits = _FITS.get(role, lambda _: True)
        found = [header for header in self.all_named(role) if fits(self.values[header])]
        if role == "text":
            found.sort(key=lambda header: self.values[header].words < 2)
        return self.own_name(role) or next(iter(found), None)

    def named_label(self) -> str | None:
        """Under a name that scores and counts have too, numbers are no labels."""
        for header in self.all_named("label"):
            values, words = self.values[header], name_words(header)
            numbered = words & {"label", "labels", "class", "classe", "clase", "klasse", "target"}
            flag = values.are_yes_or_no and not words & {"rating", "credibility"}
            if values.are_categories or flag or (numbered and values.are_class_numbers):
                return header
        for header, values in self.free().items():
            words = name_words(header)
            asks = words & CLASS_WORDS and words <= CLASS_WORDS | {"is", "or", "news", "flag"}
            if words & (_MEASURES | _NOT_THE_ARTICLES) or not (asks or "label" in words):
                continue
            if values.are_yes_or_no or (values.are_categories and values.variety < 0.5):
                return header
        return None

    def find_kind(self, alone: bool) -> Kind:
        article, user = self.named("article_id"), self.named("user_id")
        key = article or self.shared_link()
        describes_articles = self.named("title") or self.own_name("label")
        has_words = self.named("title") or self.named("text")
        is_shared = key in self.values and self.values[key].share(_OWN_ADDRESS) <= 0.5
        likely = not (alone or describes_articles) if article else bool(has_words or is_shared)
        found = user and key and self._are_posts(key, user, likely)
        if not (found or self.taken.get("user_id")):
            self.taken.pop("user_id", None)
            if article and not self.own_name("id"):
                self.taken.pop("article_id", None)
                self.take("id", article if self._is_id(article) else None)
            return "articles"
        self.take("user_id", user)
        self.take("article_id" if article else "url", key)
        return "posts" if article and not (alone and describes_articles) else "links"

    def shared_link(self) -> str | None:
        """The link that posts point to, rather than a post's own address."""
        if "url" in self.taken:
            return self.taken["url"]
        found = [h for h in self.all_named("url") + self._links() if self.values[h].are_links]
        found = [header for header in found if self.values[header].filled >= 0.5]
        return min(found, key=lambda h: self.values[h].share(_OWN_ADDRESS) > 0.5, default=None)

    def take_by_values(self, kind: Kind) -> None:
        self._take_words()
        free = self.free()
        verdicts = [h for h in free if not name_words(h) & _MEASURES and free[h].are_verdicts]
        self.take("label", max(verdicts, key=lambda h: free[h].filled, default=None))
        self.take("url", next((h for h in self._links() if self.values[h].variety > 0.5), None))
        if not self.sheet.has_header:
            self._take_unnamed(kind)
        self.take("label", FILE_NAME if self.sheet.named_class else None)

    def _take_words(self) -> None:
        prose = {
            header: values
            for header, values in self.free().items()
            if "text" not in self.taken
            and not name_words(header) & _NOT_THE_ARTICLES
            and values.are_prose
        }
        ranked = sorted(prose, key=lambda h: prose[h].length * prose[h].filled, reverse=True)
        if not ranked:
            return
        is_body = prose[ranked[0]].length >= 250
        if is_body or not self.taken.get("title"):
            self.take("text", ranked[0])
        if is_body:
            titles = (h for h in ranked[1:] if prose[h].length < 150 and prose[h].variety > 0.8)
            self.take("title", next(titles, None))

    def _take_unnamed(self, kind: Kind) -> None:
        """With no names to go by, a role goes only to a column that has no rival for it."""
        dates = [h for h, v in self.free().items() if not v.are_numbers and v.are_times]
        self.take("time" if kind == "links" else "published", next(iter(dates), None))
        free, first = self.free(), next(iter(self.values))
        if first in free and free[first].are_ids and free[first].variety == 1:
            self.take("id", first if len(free[first].cells) > 2 else None)
        if len(rest := [*self.free().items()]) == 1:
            header, values = rest[0]
            if values.are_yes_or_no or (values.are_categories and values.variety <= 0.5):
                self.take("label", header)

    def _links(self) -> list[str]:
        free = self.free()
        return [h for h in free if not name_words(h) & _NOT_THE_ARTICLES and free[h].are_links]

    def _is_id(self, header: str) -> bool:
        stated = header not in self.free() or column_name(header) == "article_id"
        return stated or self.values[header].are_ids

    def _are_posts(self, key: str, user: str, likely: bool) -> bool:
        """Whether rows are posts by `user` about `key`, which is plain if several share a key."""
        if (column_name(key), column_name(user)) == ("article_id", "user_id"):
            return True
        label = self.own_name("label") or self.named_label()
        verdict = pl.col(label).cast(pl.String) if label and label in self.values else pl.lit("")
        rows = self.sheet.sample.select(
            key=key, user=user, label=text_key(verdict).replace("", None)
        )
        spread = (
            rows.filter(pl.col("key").cast(pl.String) != "")
            .group_by("key")
            .agg(pl.col("user").n_unique(), pl.col("label").drop_nulls().n_unique())
        )
        shared, disputed = (spread["user"] > 1).sum(), (spread["label"] > 1).sum()
        # Rows that are labelled one by one are articles themselves, and a byline is no user.
        is_byline = name_words(user) <= {"author", "name"}
        return disputed <= shared / 2 and (shared > len(spread) / 20 or (likely and not is_byline))
