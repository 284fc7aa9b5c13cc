"""Start with `gdmfn app` or `streamlit run app.py`."""

import streamlit as st

from gdmfn.files import ASSETS
from gdmfn.ui.damage_notices import damage_notices
from gdmfn.ui.link_notices import link_notices
from gdmfn.ui.server import lifespan, routes
from gdmfn.ui.widgets import errors_shown, page_frame
from gdmfn.workspace.catalog import Workspace


def main() -> None:
    st.set_page_config(page_title="GDMFN", page_icon=ASSETS / "icon.svg", layout="wide")
    pages = [
        st.Page("pages/start.py", title="Start", default=True),
        st.Page("pages/data.py", title="Data"),
        st.Page("pages/train.py", title="Train"),
        st.Page("pages/score.py", title="Score"),
        st.Page("pages/leads.py", title="Leads"),
        st.Page("pages/graph.py", title="Graph"),
        st.Page("pages/article.py", title="Article"),
        st.Page("pages/lab.py", title="Smoothing lab"),
        st.Page("pages/compare.py", title="Compare"),
    ]
    page = st.navigation(pages, position="top")
    with page_frame():
        workspace = Workspace()
        with st.container(), errors_shown():
            link_notices(workspace, in_lab=page.url_path == "lab")
            damage_notices(workspace)
        page.run()


app = st.App(main, routes=routes(), lifespan=lifespan)
