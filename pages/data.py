import streamlit as st

from gdmfn.ui.audit_view import leakage_audit
from gdmfn.ui.dataset_answers import answers_by_class
from gdmfn.ui.dataset_view import article_table, overview
from gdmfn.ui.download import download_box
from gdmfn.ui.job_panel import follow
from gdmfn.ui.label_tools import label_tools
from gdmfn.ui.upload import upload_box
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import choose, invented_badge, remove_button
from gdmfn.workspace.catalog import Workspace

st.title("Data", anchor=False)
workspace = Workspace()

if not is_read_only() and upload_box(workspace):
    st.stop()
offer = st.container()
with st.container():
    downloading = follow(workspace, "download", makes="dataset")
    if follow(workspace, "import", makes="dataset"):
        st.stop()
if not (is_read_only() or downloading):
    with offer:
        download_box(workspace)

menu, actions = st.columns(2, gap="large", vertical_alignment="bottom")
with menu:
    entry = choose("dataset", workspace.entries("dataset"))
if entry is None:
    st.info("There are no datasets yet. Upload or download one, or open the Start page for a demo.")
    st.stop()
if not is_read_only():
    with actions.container(horizontal=True):
        if st.button("Train on this dataset", type="primary"):
            st.switch_page("pages/train.py", query_params={"dataset": entry.id})
        remove_button(workspace, entry)

invented_badge(entry)
overview(entry)
label_tools(workspace, entry)
leakage_audit(workspace, entry)
answers_by_class(workspace, entry)
article_table(entry)
