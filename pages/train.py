import streamlit as st

from gdmfn.ui.job_panel import follow
from gdmfn.ui.run_view import run_result
from gdmfn.ui.saved_runs import open_run_box
from gdmfn.ui.train_form import train_form
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import (
    choose,
    empty_state,
    errors_shown,
    invented_badge,
    remove_button,
    select,
)
from gdmfn.workspace.catalog import Workspace

st.title("Train", anchor=False)
workspace = Workspace()

# A link to a run opens its dataset, whose id differs between workspaces.
for linked in workspace.entries("run"):
    if linked.id == st.query_params.get("run"):
        select("dataset", linked.details["dataset"])
menu, recipe = st.columns(2)
with menu:
    dataset = choose("dataset", workspace.entries("dataset"))
if dataset is None:
    open_run_box(workspace)
    empty_state("There is nothing to train on yet.", "data", "Add a dataset")
invented_badge(dataset)
if is_read_only():
    st.info("This copy is read-only: you can look at runs, but not train new ones.")
else:
    with errors_shown():
        train_form(workspace, dataset, recipe)
with st.container():
    open_run_box(workspace)
with st.container():
    if follow(workspace, "train", makes="run"):
        st.stop()

if runs := workspace.runs_of(dataset):
    st.header("Result", anchor=False)
    menu, actions = st.columns(2, vertical_alignment="bottom")
    with menu:
        run = choose("run", runs) or runs[0]
    if not is_read_only():
        with actions:
            remove_button(workspace, run)
    run_result(run, dataset)
