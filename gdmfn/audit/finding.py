"""What the audit found, small enough to store with a run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["time", "id", "duplicates", "source", "phrase"]
Cleaning = Literal[
    "strip_phrases", "drop_conflicts", "drop_copies", "match", "group_by_source", "replace_ids"
]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Tally(_Frozen):
    """The articles of each class in one period or range, or with one source or phrase."""

    name: str
    by_class: dict[str, int]


class Example(_Frozen):
    """The start of an article. Those with the same `family` are copies or near-copies."""

    family: int
    id: str
    label: str | None
    text: str


class Fix(_Frozen):
    """Either a `split` to train with, or a `cleaning` that makes a copy of the dataset."""

    advice: str
    split: Literal["group", "time"] | None = None
    cleaning: Cleaning | None = None
    phrases: list[str] = []


class Finding(_Frozen):
    kind: Kind
    title: str
    message: str
    figures: dict[str, int | float]
    tallies: list[Tally] = []
    examples: list[Example] = []
    fix: Fix | None = None
