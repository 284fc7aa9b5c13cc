import streamlit as st

from gdmfn.analysis.words import graph_sentence, layers_sentence, what_if_sentence
from gdmfn.jobs.tasks import LayoutTask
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
from gdmfn.ui.job_panel import wait_for
from gdmfn.ui.loaded import answers_of, layout_of, run_of
from gdmfn.ui.widgets import choose, empty_state, invented_badge, sentence
from gdmfn.workspace.catalog import Workspace

st.title("Graph", anchor=False)
workspace = Workspace()

menu, events, reads_as, words = st.columns(4)
with menu:
    entry = choose("run", workspace.entries("run"))
if entry is None:
    empty_state("The graph shows a trained model, and there is none yet.", "train", "Train one")
dataset = workspace.find("dataset", entry.details["dataset"])
run = run_of(entry, dataset)
summary, what_if = run.summary, False
if (layout := layout_of(workspace, dataset, summary.graph)) is None:
    wait_for(workspace, LayoutTask(dataset=dataset.id, graph=summary.graph))
    st.stop()

answers = answers_of(workspace, dataset)
with events:
    kept = event_filter(run.dataset, dataset.id)
with reads_as:
    kept &= answer_filter(answers, dataset.id)
with words:
    kept &= run.dataset.search(query := search_box(dataset.id))
with st.container():
    row = open_row(run.dataset)
    if query:
        results(run.dataset, kept)
    invented_badge(dataset)
    sentence(layers_sentence(summary))
    if summary.connected:
        sentence(graph_sentence(summary.graph), "note")
    if run.learned_from.any():
        kept &= ~run.learned_from
        sentence("The articles that the model learned from are faded: they test nothing.", "note")
    if summary.connected and not summary.smoothing:
        what_if = st.toggle(what_if_sentence(summary), value=True, key=f"what-if-{entry.id}")

shown = Shown(run, what_if)
last = len(shown.layers) - 1
if clicked := graph_view(
    entry.id, shown, layout, layer=last, kept=kept, selected=row, answers=answers
):
    open_article(clicked)
    st.rerun()
if row is not None:
    with st.container(border=True, key="article"):
        article_panel(shown, row, {"dataset": dataset.id, "run": entry.id})
if answers is None:
    offer_answers(workspace, dataset, "colour and filter the graph by")
