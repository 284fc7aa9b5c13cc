"""Whether the date, the id or the source predicts the label."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from gdmfn.audit import clues
from gdmfn.audit.clues import Clue
from gdmfn.audit.finding import Finding, Fix, Tally
from gdmfn.audit.prediction import SHUFFLES, Skill, proven_skill, skill
from gdmfn.audit.remedies import remedy
from gdmfn.audit.sample import Holdout, Sample
from gdmfn.data.account import some

_MOST_NAMES_SHOWN = 12
_SUBJECTS = {"time": "date", "id": "id", "source": "source"}
_MEANINGS = {
    "time": "Dates are never features, but a model can tell a period by its topics and users, and "
    "so score well without telling the classes apart.",
    "id": "Ids are never features, but this suggests that the classes were collected at different "
    "times or places, which a model can tell by their topics and users.",
    "source": "A model can learn to recognise the outlets, and then fail on one it has not seen.",
}
_HARMLESS = "Ids are never features, so no score here is inflated, but another tool may read them."
_NEW_IDS = Fix(advice="Make a copy with ids that say nothing.", cleaning="replace_ids")


def leaks(sample: Sample) -> Iterator[Finding]:
    reported = set()
    for clue in _clues(sample):
        if clue.kind in reported:
            continue
        if found := proven_skill(clue.cells[sample.rows], sample.targets):
            reported.add(clue.kind)
            if cause := _harmless_cause(sample, clue):
                yield _finding(sample, clue, found, f"{cause} {_HARMLESS}", _NEW_IDS)
            else:
                yield _finding(
                    sample, clue, found, _MEANINGS[clue.kind], remedy(sample, clue, None)
                )


def leaks_across(sample: Sample, holdout: Holdout, split: str) -> Iterator[Finding]:
    """The leaks that carry over from a run's training articles to those that it tests."""
    holdout = holdout.among(sample.rows)
    reported: set[str] = set()
    tested = set(sample.targets[holdout.tested_fold >= 0])
    untested = [name for index, name in enumerate(sample.classes) if index not in tested]
    for clue in _clues(sample):
        # Ids are usually handed out over time, and then repeat what the date has said.
        if clue.kind in reported or (clue.ordered and "time" in reported):
            continue
        cells, meaning = clue.cells[sample.rows], _MEANINGS[clue.kind]
        in_run = skill(cells, sample.targets, holdout)
        lopsided = bool(untested) and clue.kind == split == "time"
        if (in_run.matters or lopsided) and (found := proven_skill(cells, sample.targets)):
            reported.add(clue.kind)
            if lopsided:
                meaning = (
                    f"The latest articles, which this run tests, have no new text labelled "
                    f"{some(untested, 3)}, so the score says little about that."
                )
            if not _harmless_cause(sample, clue):
                shown = found if lopsided else in_run
                yield _finding(sample, clue, shown, meaning, remedy(sample, clue, split))


def _clues(sample: Sample) -> Iterator[Clue]:
    """Row numbers given at import are no part of the data."""
    dataset = sample.dataset
    yield clues.dates(dataset)
    if not dataset.numbered:
        yield clues.id_words(dataset)
        yield clues.id_ranges(dataset)
    yield clues.sources(dataset)


def _harmless_cause(sample: Sample, clue: Clue) -> str | None:
    """Ids that were handed out after the labels say nothing of how articles were collected."""
    if clue.kind != "id":
        return None
    ids = sample.dataset.articles["id"]
    pairs = zip(sample.targets, clue.cells[sample.rows], strict=True)
    spelt = [_spells(clue.names[cell], sample.classes[target]) for target, cell in pairs]
    if not clue.ordered and np.mean(spelt) > 0.9:
        return "The ids spell out the label."
    numbers = ids.str.extract(r"^\D*(\d{1,9})\D*$").cast(pl.Float64, strict=False).to_numpy()
    if clue.ordered and np.ptp(numbers) < 2 * len(ids):
        return "The ids only count the rows, whose order follows the label."
    return None


def _spells(parts: str, label: str) -> bool:
    """In whole words: '2016' does not spell '1'."""
    words = " ".join(re.findall(r"[^\W_]+", label))
    return f" {words} ".lower() in f" {parts} ".lower()


def _finding(sample: Sample, clue: Clue, found: Skill, meaning: str, fix: Fix | None) -> Finding:
    subject, chance = _SUBJECTS[clue.kind], 1 / len(sample.classes)
    return Finding(
        kind=clue.kind,
        title=f"The {subject} predicts the label",
        message=(
            f"The {subject} alone gives the label of {found.accuracy:.0%} of held-out articles, "
            f"averaged over the classes, where guessing gives {chance:.0%}. {meaning}"
        ),
        figures={
            "balanced_accuracy": found.accuracy,
            "chance": chance,
            "p_value": 1 / (SHUFFLES + 1),
            "articles": len(sample.rows),
        },
        tallies=_tallies(sample, clue),
        fix=fix,
    )


def _tallies(sample: Sample, clue: Clue) -> list[Tally]:
    cells = clue.cells[sample.rows]
    shown = np.unique(cells)[: None if clue.ordered else _MOST_NAMES_SHOWN]
    return [sample.tally(clue.names[cell], cells == cell) for cell in shown]
