"""Taking files from the browser into an import job."""

import re
from pathlib import PureWindowsPath

import streamlit as st

from gdmfn.jobs.runner import new_job
from gdmfn.jobs.tasks import ImportTask
from gdmfn.ui.job_panel import start
from gdmfn.workspace.catalog import Workspace

_FORMATS = """
**Your own data** is one or two tables, as CSV or Parquet. Choose both files at once.

| Table | Needs | May have |
|---|---|---|
| Articles | `title` or `text` | `id`, `label`, `group`, `published`, `source`, `url` |
| Posts | `article_id`, `user_id` | `time`, `text`, `followers_count` and other profile fields |

Training needs labels. The graph needs posts: it links articles that the same users posted about.

**PHEME**, **Twitter15/16**, **Weibo** and **FakeNewsNet** (its first version) are read as they are
published, in a zip or tar archive, and **CheckThat! 2022** as its CSV files. Several files of one
kind become one dataset.
"""


def upload_box(workspace: Workspace) -> None:
    """Files are saved and read as soon as they arrive."""
    # A new key empties the box, so that a rerun never imports the same files again.
    round_ = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "Add a dataset: an archive, or tables of articles and posts. It stays on this computer.",
        accept_multiple_files=True,
        key=f"upload-{round_}",
    )
    with st.expander("What can I upload?"):
        st.markdown(_FORMATS)
    if files:
        st.session_state["uploads"] += 1
        job, paths = new_job(workspace), []
        for number, file in enumerate(files):
            name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(file.name).name)
            paths.append(job.uploads / str(number) / (name[-100:].rstrip(". ") or "upload"))
            paths[-1].parent.mkdir(parents=True)
            paths[-1].write_bytes(file.getbuffer())
        stems = sorted(
            (path.name.split(".")[0] for path in paths), key=lambda s: "post" in s.lower()
        )
        start(workspace, ImportTask(paths=paths, name=stems[0], rename=True), job)
        st.rerun()
