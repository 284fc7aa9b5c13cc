"""Taking files from the browser, by way of a preview, into an import job."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gdmfn.data.limits import MAX_BYTES, MAX_FILES
from gdmfn.data.preview import sample_sheets
from gdmfn.data.sheets.sheet import Sheet
from gdmfn.jobs.runner import new_job
from gdmfn.jobs.tasks import ImportTask
from gdmfn.ui.column_preview import Corrections, column_preview, needs_preview
from gdmfn.ui.job_panel import start
from gdmfn.ui.widgets import errors_shown
from gdmfn.workspace.catalog import Workspace

_NAME_BYTES = 100
# Windows takes these for devices, whatever the extension.
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)")
_FORMATS = f"""
| You have | It needs |
|---|---|
| A table of articles: CSV, TSV, Excel, JSON, JSON Lines or Parquet | A title or a text |
| A file a class, such as `Fake.csv` and `True.csv` | Choose them all at once |
| With the articles, a table of posts | An article's id and a user |
| One table of posts | A link and a user |
| A zip of text files | A folder a class |
| An export from twarc or Zeeschuimer | Nothing more |
| PHEME, Twitter15/16, Weibo or FakeNewsNet | The archive as it is published |

Columns may have any names: you see the guess, and can correct it. Training needs labels. With
posts, the graph links articles that the same users posted about.

A file may be 1 GB, and an upload may unpack to {MAX_BYTES // 10**9} GB and {MAX_FILES:,} files.
Archives inside archives are not opened.
"""


def upload_box(workspace: Workspace) -> bool:
    """Returns whether files are waiting for the user to confirm their columns."""
    # A new key empties the box, so that a rerun never imports the same files again.
    round_ = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "Add a dataset: spreadsheets, a scrape or an archive. It stays on this computer.",
        accept_multiple_files=True,
        key=f"upload-{round_}",
    )
    if not files:
        with st.expander("What can I upload?"):
            st.markdown(_FORMATS)
        return False
    with errors_shown():
        return _take(workspace, files)
    return False


def _take(workspace: Workspace, files: Sequence[UploadedFile]) -> bool:
    names = [_safe_name(file.name) for file in files]
    name = min((name.split(".")[0] for name in names), key=lambda stem: "post" in stem.lower())
    key = "-".join(file.file_id for file in files)
    columns: Corrections = {}
    if needs_preview(sheets := _sheets(workspace, files, key)):
        with st.container(border=True):
            columns, ready = column_preview(sheets, key)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                name = st.text_input("Name", name, max_chars=90, key=f"name-{key}", width=320)
                confirmed = st.button("Import", type="primary", disabled=not ready)
                st.button("Cancel", on_click=_empty_box)
        if not confirmed:
            return True
    _empty_box()
    job = new_job(workspace)
    try:
        paths = _saved(files, job.uploads)
    except OSError:
        shutil.rmtree(job.folder, ignore_errors=True)
        raise
    task = ImportTask(paths=paths, name=name, rename=True, columns=columns)
    start(workspace, task, job)
    return st.rerun()


def _empty_box() -> None:
    st.session_state["uploads"] += 1
    st.session_state.pop("upload-sheets", None)


def _sheets(workspace: Workspace, files: Sequence[UploadedFile], key: str) -> list[Sheet]:
    """Samples of the tables, read once. Without any, the import goes ahead or says why not."""
    if key not in st.session_state.get("upload-sheets", {}):
        with st.spinner("Looking at the columns"), workspace.staging() as folder:
            sheets = sample_sheets(_saved(files, folder))
        st.session_state["upload-sheets"] = {key: sheets}
    return st.session_state["upload-sheets"][key]


def _saved(files: Sequence[UploadedFile], folder: Path) -> list[Path]:
    paths = [folder / str(number) / _safe_name(file.name) for number, file in enumerate(files)]
    for path, file in zip(paths, files, strict=True):
        path.parent.mkdir(parents=True)
        path.write_bytes(file.getbuffer())
    return paths


def _safe_name(sent: str) -> str:
    """A name that any system stores as one plain file."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", sent)[-1])
    name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore").replace("?", "_")
    name = name.rstrip(". ") or "upload"
    return f"_{name}" if _DEVICE.match(name) else name
