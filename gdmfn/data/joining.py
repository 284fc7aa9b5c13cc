"""Parts of a dataset, and two datasets as one."""

from dataclasses import replace

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset, positions, text_key
from gdmfn.errors import UserError


def subset(dataset: Dataset, articles: np.ndarray, posts: np.ndarray | bool = True) -> Dataset:
    """The articles of a mask, those of their posts that `posts` allows, and who wrote them."""
    kept = dataset.posts.filter(articles[dataset.post_articles] & posts)
    users = dataset.users.join(
        kept, left_on="id", right_on="user_id", how="semi", maintain_order="left"
    )
    tested = int(articles[len(dataset) - dataset.test_articles :].sum())
    return replace(
        dataset,
        articles=dataset.articles.filter(articles),
        posts=kept,
        users=users,
        test_articles=tested,
    )


def match_users(old: Dataset, new: Dataset, same_users: bool | None) -> tuple[Dataset, str | None]:
    """`new` with ids that match `old`'s only if they are the same accounts, and any doubt of that.

    Unless `same_users` says, they are the same only if both come from one known platform.
    """
    one_platform = old.platform is not None and old.platform == new.platform
    if same_users or (same_users is None and (one_platform or old.fingerprint == new.fingerprint)):
        return new, None
    ids = new.users["id"]
    clashing = ids.filter(positions(ids, old.users["id"]) >= 0)
    if clashing.is_empty():
        return new, None
    renamed = _distinct(clashing, pl.concat([old.users["id"], ids]), " (another)")
    strangers = replace(
        new,
        posts=new.posts.with_columns(pl.col("user_id").replace(clashing, renamed)),
        users=new.users.with_columns(pl.col("id").replace(clashing, renamed)),
    )
    doubt = (
        f"User ids that are also in the training data were taken for other people: "
        f"{len(clashing):,}. If they are the same accounts, set same_users to true."
    )
    return strangers, doubt if same_users is None else None


def joined(old: Dataset, new: Dataset) -> Dataset:
    """`old`'s articles and then `new`'s, which keep their ids. Equal user ids are one user."""
    ids = old.articles["id"]
    clashing = ids.filter(positions(ids, new.articles["id"]) >= 0)
    renamed = _distinct(clashing, pl.concat([ids, new.articles["id"]]), " (training)")
    spelling = pl.col("label").first().over(text_key(pl.col("label")))
    articles = pl.concat(
        [old.articles.with_columns(pl.col("id").replace(clashing, renamed)), new.articles]
    )
    respelt = articles.with_columns(spelling)
    marked = respelt["label"].filter(articles["label"] == (new.look_out_for or ""))
    return Dataset(
        respelt,
        pl.concat(
            [old.posts.with_columns(pl.col("article_id").replace(clashing, renamed)), new.posts]
        ),
        pl.concat([old.users, new.users]).unique("id", keep="first", maintain_order=True),
        old.platform if old.platform == new.platform else None,
        invented=old.invented and new.invented,
        numbered=old.numbered or new.numbered,
        look_out_for=old.look_out_for or next(iter(marked), None),
    )


def with_test_set(training: Dataset, test: Dataset, same_users: bool | None) -> Dataset:
    """One dataset that ends with its test articles, without the training ones that they repeat."""
    if not test.labels:
        raise UserError("The test dataset has no labels to score against. Choose one that has.")
    if training.invented and not test.invented:
        raise UserError(
            "The demo is invented, so it says nothing of real articles. Train on others."
        )
    repeated = training.wordings.is_in(test.wordings.implode()).to_numpy()
    if repeated.all():
        raise UserError("Every training article is also in the test dataset. Choose another.")
    test, doubt = match_users(training, test, same_users)
    notes = [f"Articles in the test set: {len(test):,}.", *filter(None, [doubt])]
    if repeated.any():
        notes.append(f"Dropped training articles that the test set repeats: {repeated.sum():,}.")
    both = joined(subset(training, ~repeated), test)
    return replace(both, notes=tuple(notes), test_articles=len(test))


def _distinct(ids: pl.Series, taken: pl.Series, mark: str) -> pl.Series:
    while (ids := ids + mark).is_in(taken.implode()).any():
        pass
    return ids
