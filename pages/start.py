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

_WAYS_IN: list[tuple[str, str, list[tuple[str, str, dict[str, str]]]]] = [
    (
        "For journalists",
        "Bring a spreadsheet or a scrape, find what to check first, and send a report.",
        [("Start with the data", "data", {}), ("Work down the leads", "leads", {})],
    ),
    (
        "For educators",
        "Show a class how neighbours correct mistakes, and how too many layers undo that.",
        [
            ("Watch a good model collapse", "lab", {"layer": "0"}),
            ("Take the first lesson", "lab", {"lesson": "1"}),
        ],
    ),
    (
        "For researchers",
        "Train on a published set or your own, and see which differences hold up.",
        [("Train a model", "train", {}), ("Compare runs", "compare", {})],
    ),
]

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
    sentence("Macro-F1 scores the predictions from 0 to 1, counting every class equally.", "note")
else:
    sentence("Training a small demo on invented stories. This takes a few seconds, once.")
    wait_for(workspace, DemoTask())

st.subheader("Where to go next", anchor=False)
for column, (audience, about, links) in zip(st.columns(len(_WAYS_IN)), _WAYS_IN, strict=True):
    with column.container(border=True, height="stretch", gap="xsmall"):
        st.markdown(f"**{audience}**")
        st.caption(about)
        for label, page, query in links:
            st.page_link(
                f"pages/{page}.py", label=label, icon=":material/arrow_forward:", query_params=query
            )
