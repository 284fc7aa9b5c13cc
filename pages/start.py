import streamlit as st

from gdmfn.analysis.words import course_sentence
from gdmfn.jobs.tasks import DemoTask, demo_run
from gdmfn.settings import GraphChoice
from gdmfn.ui.graph_view import Shown, Start, graph_view
from gdmfn.ui.job_panel import wait_for
from gdmfn.ui.loaded import run_of
from gdmfn.ui.widgets import invented_badge, sentence
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import load_layout

st.title("See how a fake-news model decides", anchor=False)
workspace = Workspace()

entry = demo_run(workspace)
dataset = entry and workspace.find("dataset", entry.details["dataset"])
layout = dataset and load_layout(workspace, dataset, GraphChoice())
if entry and dataset and layout:
    run = run_of(entry, dataset)
    invented_badge(dataset)
    sentence(course_sentence(run.summary))
    if clicked := graph_view(
        entry.id, run.dataset, [Shown(run).source()], layout, start=Start(run.summary.best_layer)
    ):
        st.switch_page("pages/graph.py", query_params={"run": entry.id, "article": clicked})
else:
    sentence("Training a small demo on invented stories. This takes a few seconds, once.")
    wait_for(workspace, DemoTask())

st.subheader("Now with your own data", anchor=False)
steps = {
    "data": (
        "1. Add a dataset",
        "Upload a spreadsheet, a scrape, or a published set such as PHEME.",
    ),
    "train": (
        "2. Train",
        "One button. Every article is scored by a model that never saw its label.",
    ),
    "graph": ("3. Step through the layers", "See which predictions the neighbours fix and break."),
    "leads": ("4. Find what to check", "Work down the leads, record verdicts, and send a report."),
}
for column, (page, (label, explanation)) in zip(st.columns(len(steps)), steps.items(), strict=True):
    with column.container(border=True, height="stretch"):
        st.page_link(f"pages/{page}.py", label=f"**{label}**")
        st.caption(explanation)
