"""Start with `gdmfn app` or `streamlit run app.py`."""

import streamlit as st

from gdmfn.files import ASSETS
from gdmfn.ui.server import lifespan, routes
from gdmfn.ui.widgets import page_frame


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
    ]
    page = st.navigation(pages, position="top")
    with page_frame():
        page.run()


app = st.App(main, routes=routes(), lifespan=lifespan)
