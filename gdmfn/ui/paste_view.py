"""Scoring one pasted text."""

import streamlit as st

from gdmfn.analysis.words import warning_sentences
from gdmfn.data.pasted import pasted_dataset
from gdmfn.training.prediction import score_articles
from gdmfn.training.run import Run
from gdmfn.ui.answer_cards import answer_cards
from gdmfn.ui.loaded import once_per_entry, run_of
from gdmfn.ui.reason_view import reason_view
from gdmfn.ui.text_box import typed_text
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import warn
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import save_dataset, save_scored


def paste_view(workspace: Workspace, entry: Entry, training: Entry) -> None:
    if not (text := typed_text("scored", "", expanded=True, action="Score")):
        return
    with st.spinner("Scoring. The first text also loads the model."):
        scored = _scored(entry, training, text)
    warn([*scored.summary.scoring_notes, *warning_sentences(scored.summary)])
    reason_view(scored, entry.id + text, len(scored.dataset) - 1)
    if not is_read_only() and st.button("Keep it, to check and report on"):
        new = save_dataset(workspace, pasted_dataset(text), "pasted text", rename=True)
        kept = save_scored(workspace, scored, entry, new, f"{new.name} by {entry.name}", True)
        link = {"run": kept.id, "article": scored.dataset.articles["id"][-1]}
        st.switch_page("pages/leads.py", query_params=link)
    st.subheader("How it reads", anchor=False)
    answer_cards(text)


@once_per_entry
def _scored(entry: Entry, training: Entry, text: str) -> Run:
    return score_articles(run_of(entry, training), pasted_dataset(text))
