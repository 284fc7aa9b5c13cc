import streamlit as st

from gdmfn.analysis.words import layers_sentence, what_if_sentence
from gdmfn.jobs.tasks import LayoutTask
from gdmfn.ui.article_panel import article_panel
from gdmfn.ui.article_search import filters, open_article, open_row, results
from gdmfn.ui.dataset_view import connection_sentence
from gdmfn.ui.graph_view import Shown, graph_view
from gdmfn.ui.job_panel import wait_for
from gdmfn.ui.loaded import layout_of, run_of
from gdmfn.ui.widgets import choose, empty_state, invented_badge, sentence
from gdmfn.workspace.catalog import Workspace

st.title("Graph", anchor=False)
workspace = Workspace()

menu, events, words = st.columns(3)
with menu:
    entry = choose("run", workspace.entries("run"))
if entry is None:
    empty_state("The graph shows a trained model, and there is none yet.", "train", "Train one")
dataset = workspace.find("dataset", entry.details["dataset"])
if (layout := layout_of(workspace, dataset)) is None:
    wait_for(workspace, LayoutTask(dataset=dataset.id))
    st.stop()

run = run_of(entry, dataset)
summary, what_if = run.summary, False
kept, searching = filters(run.dataset, dataset.id, events, words)
with st.container():
    invented_badge(dataset)
    sentence(layers_sentence(summary) if summary.connected else connection_sentence(dataset))
    if summary.connected and not summary.smoothing:
        what_if = st.toggle(what_if_sentence(summary), value=True, key=f"what-if-{entry.id}")

shown, row = Shown(run, what_if), open_row(run.dataset)
last = len(shown.layers) - 1
if clicked := graph_view(entry.id, shown, layout, layer=last, kept=kept, selected=row):
    open_article(clicked)
    st.rerun()
if searching:
    results(run.dataset, kept)
if row is not None:
    with st.container(border=True, key="article"):
        article_panel(shown, row)
