"""Saying which class to look out for, and making a copy of a dataset with other labels."""

import polars as pl
import streamlit as st

from gdmfn.data.labels import relabel
from gdmfn.ui.loaded import dataset_of, run_of
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import errors_shown, select, sentence
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import save_dataset


def label_tools(workspace: Workspace, entry: Entry) -> None:
    if not entry.details["labels"]:
        return
    if not is_read_only():
        look_out_menu(workspace, entry)
        _relabel_form(workspace, entry)
    elif label := entry.details["look_out_for"]:
        sentence(f"The class to look out for is '{label}'.", "note")


def look_out_menu(workspace: Workspace, entry: Entry) -> None:
    key = f"look-out-for-{entry.id}"

    def save() -> None:
        workspace.amend(entry, look_out_for=st.session_state[key])
        dataset_of.clear()
        run_of.clear()

    st.session_state[key] = entry.details["look_out_for"]
    st.selectbox(
        "The class to look out for",
        entry.details["labels"],
        index=None,
        placeholder="Choose the one that marks a lead",
        key=key,
        on_change=save,
        width=360,
    )


def _relabel_form(workspace: Workspace, entry: Entry) -> None:
    labels = entry.details["labels"]
    with st.expander("Rename, merge or drop labels"), st.form(f"relabel-{entry.id}", border=False):
        sentence(
            "Labels that get one name are merged. The articles of a label that is not kept are "
            "left out. This makes a copy, so the dataset and its runs stay as they are.",
            "note",
        )
        table = {"Label": [*labels], "Articles": [*labels.values()], "New name": [*labels]}
        edited = st.data_editor(
            table | {"Keep": [True] * len(labels)},
            disabled=["Label", "Articles"],
            hide_index=True,
            key=f"labels-{entry.id}",
        )
        name = st.text_input("Name of the copy", f"{entry.name[:70]} relabelled", max_chars=90)
        if not st.form_submit_button("Make the copy"):
            return
        rows = pl.DataFrame(edited).select("Label", "New name", "Keep").rows()
        names = {old: (new or "") if keep else None for old, new, keep in rows}
        if not (changes := {old: new for old, new in names.items() if new != old}):
            st.info("Change a name, or untick a label, first.")
            return
        with errors_shown(), st.spinner("Copying"):
            copy = relabel(dataset_of(entry), changes)
            select("dataset", save_dataset(workspace, copy, name, rename=True).id)
            st.rerun()
