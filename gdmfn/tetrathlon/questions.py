"""The four questions of the paper's Table 2, and the form in which a text is put to them."""

import re
from dataclasses import dataclass

from gdmfn.data.dataset import URL


@dataclass(frozen=True)
class Question:
    task: str
    text: str
    answers: tuple[str, ...]

    def span(self, answer: str) -> tuple[int, int]:
        """Where the answer stands in the question: its first mention, so never inside "not ..."."""
        start = self.text.index(answer)
        return start, start + len(answer)


QUESTIONS = {
    question.task: question
    for question in (
        Question(
            "clickbait",
            "Is this sentence clickbait or not clickbait?",
            ("clickbait", "not clickbait"),
        ),
        Question(
            "sentiment",
            "Is this sentence positive, neutral or negative?",
            ("positive", "neutral", "negative"),
        ),
        Question("bias", "Is this sentence biased or not biased?", ("biased", "not biased")),
        Question("toxicity", "Is this sentence toxic or not toxic?", ("toxic", "not toxic")),
    )
}
TASKS = tuple(QUESTIONS)
# Arrays of answers are this wide for every task; a question with fewer leaves the last at zero.
MOST_ANSWERS = 3

# Links, and the halves of characters that a command line or a cut tweet can leave.
_UNREAD = re.compile(rf"{URL}|[\ud800-\udfff]")
_MENTIONS = re.compile(r"(?<!\w)@\w+(?:\s+@\w+)*")


def prepare(text: str) -> str:
    """Without links, and with accounts anonymous, so that no answer depends on who is named."""
    return " ".join(_MENTIONS.sub("@user", _UNREAD.sub(" ", text)).split())
