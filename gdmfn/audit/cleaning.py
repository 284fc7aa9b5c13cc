"""A copy of a dataset with the fixes of some findings applied."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import numpy as np
import polars as pl

from gdmfn.audit import clues
from gdmfn.audit.boilerplate import pattern
from gdmfn.audit.duplicates import conflicting, with_label
from gdmfn.audit.families import families
from gdmfn.audit.finding import Finding
from gdmfn.audit.remedies import matched, range_name
from gdmfn.data.account import Account, some
from gdmfn.data.dataset import Dataset
from gdmfn.data.joining import subset
from gdmfn.errors import UserError
from gdmfn.graph.links import source_names


def cleaned(dataset: Dataset, findings: Sequence[Finding]) -> Dataset:
    """Its notes and row counts say what was changed."""
    fixable = [(finding.kind, finding.fix) for finding in findings if finding.fix]
    asked = {fix.cleaning for _, fix in fixable} - {None}
    if not findings:
        raise UserError("The audit found nothing that a cleaned copy would put right.")
    if not asked:
        titles = ". ".join(finding.title for finding in findings)
        raise UserError(f"No copy was made, since no cleaning puts these findings right: {titles}.")
    account = Account(list(dataset.notes), list(dataset.row_counts))

    def keep(kept: np.ndarray, what: str) -> Dataset:
        rest = subset(dataset, kept)
        if not len(rest):
            raise UserError(f"Without the {what}, no article would be left. Correct the data.")
        account.skipped("articles", what, len(dataset) - len(rest))
        account.skipped("posts", "the posts of those", dataset.posts.height - rest.posts.height)
        return rest

    if phrases := [phrase for _, fix in fixable for phrase in fix.phrases]:
        dataset = _without_phrases(dataset, phrases)
        account.notes.append(f"Took out these stock phrases: {some(phrases)}.")
    if "drop_conflicts" in asked:
        agreed = ~conflicting(dataset, families(dataset))
        dataset = keep(agreed, "articles with a copy or near-copy under another label")
    if "drop_copies" in asked:
        # The last is kept, so that a fixed test set loses nothing to the training articles.
        last = pl.Series(with_label(dataset, families(dataset))).is_last_distinct()
        dataset = keep(last.to_numpy(), "copies and near-copies")
    # Ids usually follow the dates, and matching on both would only lose more articles.
    if kinds := {kind for kind, fix in fixable if fix.cleaning == "match"}:
        clue = clues.dates(dataset) if "time" in kinds else clues.id_ranges(dataset)
        if (even := matched(dataset, clue)) is None:
            raise UserError(
                "Too few articles would be left by all the fixes together. Apply one at a time, "
                "on the Data page."
            )
        dataset = keep(even, f"articles that outnumber another class in their {range_name(clue)}")
    if "group_by_source" in asked:
        grouped = dataset.articles.with_columns(group=source_names(dataset))
        dataset = replace(dataset, articles=grouped)
        account.notes.append("Each article's group is its source.")
    if "replace_ids" in asked:
        dataset = _with_hashed_ids(dataset)
        account.notes.append("Each article's id was replaced by a hash of it.")
    counts = account.closed(len(dataset), dataset.posts.height)
    return replace(dataset, notes=tuple(account.notes), row_counts=counts)


def _without_phrases(dataset: Dataset, phrases: list[str]) -> Dataset:
    """Posts lose them too, since many quote their article."""

    def stripped(text: pl.Expr) -> pl.Expr:
        for phrase in sorted(phrases, key=len, reverse=True):
            text = text.str.replace_all(pattern(phrase), "${1} ${3}")
        return text.str.strip_chars().replace("", None)

    return replace(
        dataset,
        articles=dataset.articles.with_columns(stripped(pl.col("title", "text"))),
        posts=dataset.posts.with_columns(stripped(pl.col("text"))),
    )


def _with_hashed_ids(dataset: Dataset) -> Dataset:
    ids = pl.Series([sha256(id_.encode()).hexdigest()[:16] for id_ in dataset.articles["id"]])
    return replace(
        dataset,
        articles=dataset.articles.with_columns(id=ids),
        posts=dataset.posts.with_columns(article_id=ids.gather(dataset.post_articles)),
    )
