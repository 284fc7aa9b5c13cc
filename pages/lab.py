import streamlit as st

from gdmfn.files import ASSETS
from gdmfn.lab.names import DEMO
from gdmfn.ui.lab import controls
from gdmfn.ui.lab.bench import named_runs
from gdmfn.ui.lab.lesson_view import expanded, lesson_menu, lesson_panel
from gdmfn.ui.lab.link import bound, change, read_link
from gdmfn.ui.lab.workbench import workbench
from gdmfn.workspace.catalog import Workspace

_VIEWS = {"layers": "Layers", "map": "Map", "methods": "Other methods", "hand": "By hand"}

with st.container():
    state = expanded(read_link())
    if state.present:
        st.html(ASSETS / "presenter.css")
with st.container(horizontal=True, vertical_alignment="center", key="lab-title"):
    st.title("Smoothing lab", anchor=False)
    label = "Leave presenter view" if state.present else "Presenter view"
    st.button(
        label, icon=":material/co_present:", on_click=change, kwargs={"present": not state.present}
    )

with st.container():
    if not state.present:
        graphs, lessons, views = st.columns([3, 3, 4], vertical_alignment="bottom")
        with graphs:
            demo = named_runs(Workspace()).get(DEMO)
            controls.graph_menu(state, demo.id if demo else None)
        with lessons:
            lesson_menu(state)
        views.segmented_control(
            "Show",
            _VIEWS,
            format_func=_VIEWS.__getitem__,
            required=True,
            **bound("view", state.view),
        )

stage = st.container()
if state.lesson:
    panel, stage = stage.columns([1, 3], gap="medium")
    with panel:
        lesson_panel(state.lesson, state.step)
with stage:
    workbench(state)
