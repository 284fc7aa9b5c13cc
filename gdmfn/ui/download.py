"""Choosing a published dataset, and starting the job that fetches it."""

import streamlit as st

from gdmfn.data.downloads import DOWNLOADS
from gdmfn.jobs.runner import new_job
from gdmfn.jobs.tasks import DownloadTask
from gdmfn.ui.job_panel import start
from gdmfn.ui.widgets import sentence
from gdmfn.workspace.catalog import Workspace


def download_box(workspace: Workspace) -> None:
    """The terms and the citation stand above the button."""
    with st.expander("Download a published dataset"):
        name = st.selectbox("Published set", DOWNLOADS, format_func=lambda n: DOWNLOADS[n].title)
        download = DOWNLOADS[name]
        for line in download.conditions:
            sentence(line, "note")
        if st.button("Download and import", icon=":material/download:"):
            job = new_job(workspace)
            task = DownloadTask(download=download, name=name, rename=True, folder=job.uploads)
            start(workspace, task, job)
            st.rerun()
