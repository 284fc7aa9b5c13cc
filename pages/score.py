import streamlit as st

from gdmfn.analysis.words import result_sentence
from gdmfn.jobs.tasks import ScoreTask
from gdmfn.ui.job_panel import follow, start
from gdmfn.ui.paste_view import paste_view
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import choose, empty_state, sentence
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import MODEL, load_summary

st.title("Score", anchor=False)
sentence("Ask a trained model about articles that it has never seen.")
workspace = Workspace()

datasets = {one.id: one for one in workspace.entries("dataset") if not one.details["invented"]}
models = [
    run
    for run in workspace.entries("run")
    if run.details["dataset"] in datasets and not run.is_scoring and (run.folder / MODEL).exists()
]
with st.columns(2)[0]:
    entry = choose("run", models)
if entry is None:
    empty_state(
        "Scoring needs a model of real, labelled articles. The demo knows only invented ones.",
        "train",
        "Train one",
    )
training = datasets.pop(entry.details["dataset"])
sentence(f"Trained on {training.name}. {result_sentence(load_summary(entry))}", "note")

one_text, many = st.tabs(["One text", "A whole dataset"])
with many:
    others = {id_: one.name for id_, one in datasets.items() if not one.details["made_from"]}
    if is_read_only():
        st.info("This copy is read-only: it scores a pasted text, but stores nothing.")
    elif not others:
        sentence("Add the articles to score as a dataset first. They need no labels.")
        st.page_link("pages/data.py", label="Add a dataset", icon=":material/arrow_forward:")
    else:
        new = datasets[st.selectbox("Articles to score", others, format_func=others.__getitem__)]
        platform = training.details["platform"]
        same_users = bool(training.details["users"] and new.details["users"]) and st.checkbox(
            "Equal user ids in the two datasets are the same accounts",
            value=bool(platform) and platform == new.details["platform"],
            help="Then new articles join the graph through them. Tick it only for one platform.",
        )
        if st.button("Score them", type="primary"):
            name = f"{new.name[:40]} by {entry.name[:40]}"
            task = ScoreTask(source=entry.id, dataset=new.id, same_users=same_users, name=name)
            start(workspace, task)
    follow(workspace, "score", makes="run", then="leads")
with one_text:
    paste_view(workspace, entry, training)
