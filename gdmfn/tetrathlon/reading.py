"""What Tetrathlon made of one text. Quick to import."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdmfn.tetrathlon.questions import QUESTIONS, TASKS

FOREIGN = "This seems not to be English, which is all that the model knows. Do not rely on it."
WORDLESS = "There are no words here to read, so these answers mean nothing."
SUMMING_RULE = (
    "Sentiment and bias are the mean over the sentences, weighted by length. Toxicity is that of "
    "the most toxic sentence. Clickbait is asked of the headline, or else of the first sentence."
)


@dataclass(frozen=True)
class Reading:
    """
    Attributes:
        passages: by task, the pieces of text that it was asked of.
        by_passage: by task, their probabilities, (passages, 3).
        probabilities: (tasks, 3), summed up by `SUMMING_RULE`.
        note: why the answers should not be relied on, if they should not.
    """

    passages: dict[str, list[str]]
    by_passage: dict[str, np.ndarray]
    probabilities: np.ndarray
    note: str | None

    def answer(self, task: str) -> int:
        return int(self.probabilities[TASKS.index(task)].argmax())

    def as_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for (task, question), chances in zip(QUESTIONS.items(), self.probabilities, strict=True):
            every = dict(
                zip(question.answers, chances.astype(float).round(4).tolist(), strict=False)
            )
            answer = question.answers[self.answer(task)]
            found[task] = {"answer": answer, "probability": every[answer], "probabilities": every}
        return found | ({"note": self.note} if self.note else {})


@dataclass(frozen=True)
class Answers:
    """For many texts: `probabilities` is (texts, tasks, 3); `usable` is false where noted."""

    probabilities: np.ndarray
    usable: np.ndarray

    def given(self, task: str, answer: str) -> np.ndarray:
        """Which usable texts got this answer."""
        chosen = self.probabilities[:, TASKS.index(task)].argmax(1)
        return self.usable & (chosen == QUESTIONS[task].answers.index(answer))
