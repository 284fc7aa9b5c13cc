"""The whole audit of a dataset, and the part of it that bears on one run's score."""

import numpy as np

from gdmfn.audit.duplicates import duplicates, duplicates_across
from gdmfn.audit.families import families
from gdmfn.audit.finding import Finding
from gdmfn.audit.leaks import leaks, leaks_across
from gdmfn.audit.phrases import phrases
from gdmfn.audit.sample import FEWEST_IN_A_CLASS, Holdout, Sample
from gdmfn.data.dataset import Dataset

NOTHING_FOUND = (
    "No date, id, source or stock phrase was found to predict the label, and no text is repeated."
)
TOO_FEW_LABELS = (
    f"Only repeated texts were looked for. The other tests need two classes with "
    f"{FEWEST_IN_A_CLASS} different texts each."
)


def audit(dataset: Dataset) -> tuple[list[Finding], str | None]:
    """The findings, and a note if there are none or if some tests could not be made."""
    related = families(dataset)
    sample, repeated = Sample.of(dataset, related), [*duplicates(dataset, related)]
    if len(sample.classes) < 2:
        return repeated, TOO_FEW_LABELS
    findings = [*leaks(sample), *phrases(sample), *repeated]
    return findings, None if findings else NOTHING_FOUND


def bearing_on_score(
    dataset: Dataset,
    tested_fold: np.ndarray,
    trained: np.ndarray,
    split_kind: str,
    reads_text: bool = True,
) -> list[Finding]:
    """The findings that carry over from a run's training articles to those that it tests.

    Args:
        tested_fold: the fold that tests each article; negative if none does.
        trained: (folds, articles), true where a fold trains on an article.
        reads_text: whether a view or the graph reads the articles' words.
    """
    holdout = Holdout(tested_fold, trained)
    related = families(dataset)
    sample, repeated = Sample.of(dataset, related), [*duplicates_across(dataset, related, holdout)]
    if len(sample.classes) < 2:
        return repeated
    stock = phrases(sample, holdout) if reads_text else ()
    return [*leaks_across(sample, holdout, split_kind), *stock, *repeated]
