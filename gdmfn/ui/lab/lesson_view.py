"""Walking through a lesson."""

import streamlit as st

from gdmfn.lab.lessons import LESSONS, Answer, step_state
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState
from gdmfn.ui.lab.bench import open_bench
from gdmfn.ui.lab.link import bound, change, current, go
from gdmfn.ui.widgets import sentence


def lesson_menu(state: LabState) -> None:
    st.selectbox(
        "Lesson",
        range(1, len(LESSONS) + 1),
        None,
        lambda number: f"{number}. {LESSONS[number - 1].title}",
        placeholder="Explore freely, or pick one",
        **bound(
            "lesson", state.lesson, lambda n: _turn_to(n, 1) if n else change(lesson=None, step=1)
        ),
    )


def expanded(state: LabState) -> LabState:
    """A link that names only a lesson's step stands for all that step's settings."""
    if not state.lesson or state.query().keys() - {"lesson", "step", "present"}:
        return state
    step = min(state.step, len(LESSONS[state.lesson - 1].steps))
    go(state := step_state(state.lesson, step, _specimen).but(present=state.present))
    return state


def lesson_panel(number: int, step: int) -> None:
    lesson = LESSONS[number - 1]
    step, guess_key = min(step, len(lesson.steps)), f"lab-guess-{number}"
    with st.container(border=True, key="lesson", gap="xsmall"):
        st.caption(f"Lesson {number}: {lesson.title} · step {step} of {len(lesson.steps)}")
        if step == 2:
            answer, guess = _answer(number), st.session_state.get(guess_key)
            right = lesson.options[answer.option]
            verdict = (
                "" if guess is None else "You predicted it. " if guess == right else "Not quite. "
            )
            sentence(f"{verdict}The answer: {right.lower()}.", "call")
            sentence(answer.sentence)
        sentence(lesson.steps[step - 1].text)
        if step == 1:
            question = f"**Predict first.** {lesson.question}"
            st.radio(
                question,
                lesson.options,
                None,
                key=guess_key,
                persist_state="session",
            )
        with st.container(horizontal=True):
            if step > 1:
                st.button("Back", on_click=_turn_to, args=(number, step - 1))
            if step < len(lesson.steps):
                label = "Reveal" if step == 1 else "Next"
                st.button(label, type="primary", on_click=_turn_to, args=(number, step + 1))
            elif number < len(LESSONS):
                st.button("Next lesson", type="primary", on_click=_turn_to, args=(number + 1, 1))


def _turn_to(lesson: int, step: int) -> None:
    go(LabState(lesson=lesson, step=step, present=current().present))


def _specimen(state: LabState) -> Specimen:
    return open_bench(state).specimen


def _answer(number: int) -> Answer:
    return LESSONS[number - 1].answer(_specimen)
