import numpy as np
import streamlit as st

from gdmfn.analysis.words import graph_sentence, layers_sentence, what_if_sentence
from gdmfn.ui.article_panel import article_panel
from gdmfn.ui.article_search import (
    answer_filter,
    event_filter,
    open_article,
    open_row,
    results,
    search_box,
)
from gdmfn.ui.dataset_answers import offer_answers
from gdmfn.ui.graph_view import Shown, graph_view
from gdmfn.ui.loaded import answers_of, communities_of
from gdmfn.ui.subject import choose_subject
from gdmfn.ui.take_away import picture_buttons
from gdmfn.ui.widgets import empty_state, invented_badge, sentence, warn
from gdmfn.workspace.catalog import Workspace

_TOP_LEADS = 50

st.title("Graph", anchor=False)
workspace = Workspace()

datasets, runs, events, reads_as, words = st.columns(5)
if (subject := choose_subject(datasets, runs)) is None:
    empty_state("The graph shows a dataset, and there is none yet.", "data", "Add a dataset")
if (layout := subject.layout()) is None:
    st.stop()
entry, dataset, run, what_if = subject.entry, subject.dataset, subject.run, False

answers = answers_of(workspace, entry)
with events:
    kept = event_filter(dataset, entry.id)
with reads_as:
    kept &= answer_filter(answers, entry.id)
with words:
    kept &= dataset.search(query := search_box(entry.id))
with st.container():
    row = open_row(dataset)
    if query:
        results(dataset, kept)
    invented_badge(entry)
    warn(run.summary.scoring_notes if run else [])
    untrained = "No model has been trained on these articles, so colours are communities."
    sentence(layers_sentence(run.summary) if run else untrained)
    if len(layout.edges):
        sentence(graph_sentence(subject.graph), "note")
    if run and not run.subjects.all():
        kept &= run.subjects
        sentence("The articles that the model learned from are faded.", "note")
    if run and run.summary.connected and not run.summary.smoothing:
        start_on = not run.summary.scoring and "only" not in st.query_params
        what_if = st.toggle(what_if_sentence(run.summary), start_on, key=f"what-if-{subject.key}")
    if st.toggle(f"Only the top {_TOP_LEADS} leads", "only" in st.query_params):
        kept &= np.isin(np.arange(len(dataset)), subject.worklist["row"].head(_TOP_LEADS))

shown = Shown(run, what_if) if run else None
communities = communities_of(entry, subject.graph.model_dump_json(), layout)
if clicked := graph_view(
    subject.key,
    dataset,
    [shown.source()] if shown else [],
    layout,
    communities,
    kept=kept,
    selected=row,
    answers=answers,
):
    open_article(clicked)
    st.rerun()
with st.container():
    if row is not None:
        with st.container(border=True, key="article"):
            article_panel(subject, shown, row)
with st.container(horizontal=True):
    picture_buttons(subject, layout, [] if row is None else [row])
if communities.height:
    with st.expander("The communities and their typical words", expanded=not run):
        st.dataframe(communities, hide_index=True)
if answers is None:
    offer_answers(workspace, entry, "colour and filter the graph by")
