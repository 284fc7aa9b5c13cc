"""How Tetrathlon's answers differ between a dataset's classes."""

import numpy as np

from gdmfn.data.dataset import Dataset
from gdmfn.tetrathlon.reading import Answers

# The answers that say something is there, and their tasks.
TELLING = {
    "clickbait": "clickbait",
    "positive": "sentiment",
    "negative": "sentiment",
    "biased": "bias",
    "toxic": "toxicity",
}


def shares(answers: Answers, among: np.ndarray | None = None) -> dict[str, float]:
    """Of the usable texts, or those of them in `among`, the share with each telling answer."""
    counted = answers.usable if among is None else answers.usable & among
    return {
        answer: float(answers.given(task, answer)[counted].sum() / max(counted.sum(), 1))
        for answer, task in TELLING.items()
    }


def shares_by_class(dataset: Dataset, answers: Answers) -> dict[str, dict[str, float]]:
    members = {label: dataset.targets == index for index, label in enumerate(dataset.labels)}
    members = members or {"all articles": answers.usable}
    return {
        name: shares(answers, rows) for name, rows in members.items() if answers.usable[rows].any()
    }


def contrast_sentence(by_class: dict[str, dict[str, float]]) -> str:
    if len(by_class) < 2:
        return "The share of the articles that got each answer."
    ranked = {
        one: sorted((found[one], name) for name, found in by_class.items()) for one in TELLING
    }
    answer = max(ranked, key=lambda one: ranked[one][-1][0] - ranked[one][0][0])
    (least, rarest), (most, commonest) = ranked[answer][0], ranked[answer][-1]
    return (
        f"The widest gap: {most:.0%} of “{commonest}” articles read as {answer}, against "
        f"{least:.0%} of “{rarest}” ones. The answers describe wording, not truth."
    )
