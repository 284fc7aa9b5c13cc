"""Tetrathlon's answers for a whole dataset, which a background job works out on request."""

import streamlit as st

from gdmfn.analysis.answers import contrast_sentence, shares_by_class
from gdmfn.analysis.words import counted
from gdmfn.jobs.tasks import AnswersTask
from gdmfn.language.content_cache import encoding_cost
from gdmfn.progress import duration
from gdmfn.tetrathlon.reading import Answers
from gdmfn.ui import charts
from gdmfn.ui.job_panel import follow, start
from gdmfn.ui.loaded import answers_of, dataset_of, once_per_entry
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import sentence
from gdmfn.workspace.catalog import Entry, Workspace

# Measured on two cores. The job times this computer and gives its own figure.
_CHARACTERS_A_SECOND = 20_000
_SECONDS_TO_START = 5


def offer_answers(workspace: Workspace, entry: Entry, purpose: str) -> None:
    if is_read_only() or follow(workspace, "answers", dataset=entry.id):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Read every article"):
            start(workspace, AnswersTask(dataset=entry.id))
            st.rerun()
        wait = duration(_SECONDS_TO_START + _cost(entry) / _CHARACTERS_A_SECOND)
        st.caption(f"To {purpose} clickbait, sentiment, bias and toxicity. It takes {wait}, once.")


def answers_by_class(workspace: Workspace, entry: Entry) -> None:
    st.subheader("How the articles read", anchor=False)
    answers: Answers | None = answers_of(workspace, entry)
    if answers is None:
        offer_answers(workspace, entry, "compare the classes by")
        return
    dataset = dataset_of(entry)
    if by_class := shares_by_class(dataset, answers):
        sentence(contrast_sentence(by_class))
        figure = charts.answer_shares(by_class, list(dataset.labels))
        charts.show(figure, "Share of each class with each answer", 260)
    if skipped := int((~answers.usable).sum()):
        sentence(
            f"Left out, as wordless or seemingly not English: {counted(skipped, 'article')}.",
            "note",
        )


@once_per_entry
def _cost(entry: Entry) -> int:
    return encoding_cost(dataset_of(entry).texts.drop_nulls().to_list())
