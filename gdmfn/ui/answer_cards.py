"""Tetrathlon's answers for one text, and the words behind them."""

from html import escape

import streamlit as st

from gdmfn.colours import ANSWER_COLOURS, GREY
from gdmfn.tetrathlon.evidence import Evidence, evidence
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS, Question
from gdmfn.tetrathlon.reader import Reader, open_reader
from gdmfn.tetrathlon.reading import SUMMING_RULE, Reading
from gdmfn.ui.widgets import literal, sentence

_MOST_PASSAGES_SHOWN = 400
# A word is marked if the log-odds fall this much without it, and by a fair share of the most.
_LEAST_FALL, _LEAST_SHARE = 0.15, 0.3


def reader() -> Reader:
    with st.spinner("Loading the model, once…"):
        return open_reader()


@st.cache_resource(max_entries=64, show_spinner="Reading…")
def reading_of(text: str, title: str | None = None) -> Reading:
    return reader().read([text], [title])[0]


def answer_cards(text: str, title: str | None = None) -> None:
    """`text` is the whole article, title included."""
    reading = reading_of(text, title)
    if reading.note:
        st.warning(literal(reading.note))
    cards = "".join(_card(question, reading) for question in QUESTIONS.values())
    st.html(f'<div class="gdmfn-cards{" unreliable" if reading.note else ""}">{cards}</div>')
    _evidence(reading)


def _card(question: Question, reading: Reading) -> str:
    chances = reading.probabilities[TASKS.index(question.task)]
    answer = question.answers[reading.answer(question.task)]
    start, end = question.span(answer)
    asked = f"{question.text[:start]}{_mark(answer, answer, 0.3)}{question.text[end:]}"
    bars = "".join(
        f'<span>{name}</span><span class="bar"><i style="width:{chance:.0%};'
        f'background:{ANSWER_COLOURS.get(name, GREY)}"></i></span><span>{_percent(chance)}</span>'
        for name, chance in zip(question.answers, chances, strict=False)
    )
    return f'<section><p>{asked}</p><div class="bars">{bars}</div></section>'


def _percent(chance: float) -> str:
    """Never 0% or 100%: the model is not certain of anything."""
    return "&lt;1%" if chance < 0.01 else "&gt;99%" if chance > 0.99 else f"{chance:.0%}"


def _tint(answer: str, strength: float) -> str:
    return f"background:{ANSWER_COLOURS.get(answer, GREY)}{round(255 * strength):02x}"


def _mark(text: str, answer: str, strength: float) -> str:
    return f'<mark style="{_tint(answer, strength)}">{escape(text)}</mark>'


@st.fragment
def _evidence(reading: Reading) -> None:
    answers = {task: QUESTIONS[task].answers[reading.answer(task)] for task in TASKS}
    # Open on the firmest answer that says something is there, of those that read the whole text.
    firmest = max(
        (task for task in TASKS if reading.passages[task] == reading.passages["bias"]),
        key=lambda t: (answers[t] in ANSWER_COLOURS, reading.probabilities[TASKS.index(t)].max()),
    )
    task = st.segmented_control(
        "Show what made it", TASKS, default=firmest, required=True, format_func=answers.__getitem__
    )
    found, answer = evidence(reader(), reading, task), answers[task]
    shown = found
    if len(found) > _MOST_PASSAGES_SHOWN:
        least = sorted(one.probability for one in found)[-_MOST_PASSAGES_SHOWN]
        shown = [one for one in found if one.probability >= least][:_MOST_PASSAGES_SHOWN]
    most = max((fall for one in found for _, fall in one.words), default=0)
    text = "".join(_passage(one, answer, most, shade=len(found) > 1) for one in shown)
    st.html(f'<p class="gdmfn-body gdmfn-evidence">{text}</p>')
    notes = [f"Without an underlined word, the model is less sure of “{answer}”."]
    if most < _LEAST_FALL:
        notes = [f"No one word makes it “{answer}”."]
    if len(found) > 1:
        notes.append(
            f"This text was asked in {len(found):,} parts, sentence by sentence. The darker a "
            "sentence, the more it gave that answer; words are tried in the three darkest."
        )
    if len(reading.passages["bias"]) > 1:
        notes.append(SUMMING_RULE)
    if len(shown) < len(found):
        notes.append(f"All were read; the {len(shown)} darkest are shown.")
    sentence(" ".join(notes), "note")


def _passage(passage: Evidence, answer: str, most: float, shade: bool) -> str:
    words = []
    for word, fall in passage.words:
        bare = word.rstrip()
        marked = fall >= max(_LEAST_FALL, _LEAST_SHARE * most)
        core = _mark(bare, answer, 0.15 + 0.35 * fall / most) if marked else escape(bare)
        words.append(core + word[len(bare) :])
    tint = _tint(answer, 0.22 * passage.probability**3 if shade else 0)
    return (
        f'<span style="{tint}" title="{answer}: {passage.probability:.0%}">{"".join(words)}</span>'
    )
