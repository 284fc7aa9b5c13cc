"""Saving a run as one file, and opening one that somebody else saved."""

import re
from functools import partial
from io import BytesIO

import streamlit as st

from gdmfn.jobs.runner import new_job
from gdmfn.jobs.tasks import OpenTask
from gdmfn.ui.job_panel import follow, start
from gdmfn.ui.visitors import is_read_only
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.saved_runs.contents import SUFFIX
from gdmfn.workspace.saved_runs.saving import write_saved_run


def save_run_button(run: Entry) -> None:
    if is_read_only():
        return
    st.download_button(
        "Save as one file",
        partial(_saved, run),
        "-".join(re.findall(r"\w+", run.name) or ["run"]) + SUFFIX,
        on_click="ignore",
        icon=":material/save:",
        help="To open in another copy of GDMFN. The file holds the whole dataset, with its posts "
        "and account names, but none of your verdicts.",
    )


def open_run_box(workspace: Workspace) -> None:
    if is_read_only():
        return
    # A new key empties the box, so that a rerun never opens the same file again.
    round_ = st.session_state.setdefault("saved-runs", 0)
    with st.expander("Open a saved run"):
        label = f"A {SUFFIX} file, which holds a run and its dataset"
        file = st.file_uploader(label, type=SUFFIX, key=f"saved-run-{round_}")
    if file:
        st.session_state["saved-runs"] += 1
        job = new_job(workspace)
        job.uploads.mkdir()
        (path := job.uploads / f"run{SUFFIX}").write_bytes(file.getbuffer())
        start(workspace, OpenTask(path=path), job)
        st.rerun()
    follow(workspace, "open", makes="run")


def _saved(run: Entry) -> bytes:
    write_saved_run(Workspace(), run, content := BytesIO())
    return content.getvalue()
