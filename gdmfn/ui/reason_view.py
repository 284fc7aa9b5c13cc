"""A run's call on one article, and its reasons in plain sentences."""

import streamlit as st

from gdmfn.analysis.reasons import reason_sentences, reasons
from gdmfn.analysis.words import lead_sentence, stage_sentence
from gdmfn.training.run import Run
from gdmfn.ui.widgets import errors_shown, sentence


def reason_view(run: Run, key: str, row: int) -> None:
    """`key` identifies the run."""
    sentence(lead_sentence(run, row), "call")
    if (stage := run.stages[row]) in run.summary.early and run.summary.figures_apply:
        sentence(stage_sentence(run.summary, stage), "note")
    with errors_shown():
        for reason in _sentences(key, row, run):
            sentence(reason)


@st.cache_resource(max_entries=256, show_spinner="Finding the reasons…")
def _sentences(key: str, row: int, _run: Run) -> list[str]:
    return reason_sentences(_run, reasons(_run, row))
