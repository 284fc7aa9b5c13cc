"""Saying that a link names something which is not here."""

import streamlit as st

from gdmfn.lab.names import NAMES
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.manifest import KINDS


def link_notices(workspace: Workspace, in_lab: bool) -> None:
    for kind in KINDS:
        named = set(filter(None, st.query_params.get_all(kind))) - set(NAMES if in_lab else ())
        if named and named - {entry.id for entry in workspace.entries(kind)}:
            st.warning(
                f"The {kind} that this link names is not in this workspace.",
                icon=":material/link_off:",
            )
