"""Renaming, merging and dropping labels, and naming the one to look out for."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import polars as pl

from gdmfn.data.account import Account, some
from gdmfn.data.class_names import obvious_warning
from gdmfn.data.dataset import Dataset, text_key
from gdmfn.data.joining import subset
from gdmfn.errors import UserError


def relabel(
    dataset: Dataset, changes: Mapping[str, str | None], look_out_for: str | None = None
) -> Dataset:
    """A dataset with each label in `changes` renamed, or its articles left out if that is None.

    Labels that get one name are merged. `look_out_for` is one of the resulting labels.
    """
    if changes:
        dataset = _changed(dataset, changes)
    if look_out_for is None:
        return dataset
    return replace(dataset, look_out_for=find_label(look_out_for, dataset.labels))


def find_label(wanted: str, labels: Collection[str]) -> str:
    """The dataset's own spelling of a label."""
    spellings = dict(zip(_keys(labels), labels, strict=True))
    if label := spellings.get(_keys([wanted])[0]):
        return label
    remedy = f"The labels are: {some(labels)}." if labels else "The dataset has no labels."
    raise UserError(f"There is no label '{wanted}'. {remedy}")


def _changed(dataset: Dataset, changes: Mapping[str, str | None]) -> Dataset:
    asked = {find_label(old, dataset.labels): new for old, new in changes.items()}
    names = {old: str(new).strip() for old, new in asked.items() if new is not None}
    if not all(names.values()):
        raise UserError("A label cannot be renamed to nothing. Give it a name, or drop it.")
    names |= {label: label for label in dataset.labels if label not in asked}
    spellings: dict[str, str] = {}
    for old, key in zip(list(names), _keys(names.values()), strict=True):
        names[old] = spellings.setdefault(key, names[old])

    dropped = [label for label in asked if label not in names]
    kept = subset(dataset, ~dataset.articles["label"].is_in(dropped).fill_null(False).to_numpy())
    if not len(kept):
        raise UserError("Dropping these labels would leave no articles. Keep at least one.")
    account = Account(list(dataset.notes), list(dataset.row_counts))
    account.notes += [f"Renamed '{old}' to '{new}'." for old, new in names.items() if old != new]
    account.skipped("articles", f"articles labelled {some(dropped)}", len(dataset) - len(kept))
    account.skipped("posts", "the posts of those", dataset.posts.height - kept.posts.height)
    return replace(
        kept,
        articles=kept.articles.with_columns(pl.col("label").replace(names)),
        notes=tuple(account.notes),
        row_counts=account.closed(len(kept), kept.posts.height),
        look_out_for=names.get(dataset.look_out_for or "") or obvious_warning({*names.values()}),
    )


def _keys(labels: Iterable[str]) -> list[str]:
    spelt = pl.Series([str(label) for label in labels], dtype=pl.String)
    return pl.select(text_key(pl.lit(spelt))).to_series().to_list()
