"""Saying what in the workspace is damaged, with a way to be rid of it."""

import streamlit as st

from gdmfn.ui.widgets import remove_button, warn
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts


def damage_notices(workspace: Workspace) -> None:
    for entry in workspace.damaged():
        warn([entry.damage])
        remove_button(workspace, entry)
    verdicts = Verdicts(workspace)
    if damage := verdicts.damage():
        warn([damage])
        if st.button("Set the file aside and start afresh"):
            verdicts.set_aside()
            st.rerun()
