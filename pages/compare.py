import streamlit as st

from gdmfn.ui.compare.selection import choose_arms, comparison_of
from gdmfn.ui.compare.side_by_side import side_by_side
from gdmfn.ui.compare.study_form import study_form
from gdmfn.ui.compare.views import breakdowns_view, differences_view, repeat_view
from gdmfn.ui.job_panel import follow
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import empty_state, sentence, warn
from gdmfn.workspace.catalog import Workspace

_VIEWS = ("Differences", "Breakdowns", "Side by side", "Repeat a run")

st.title("Compare", anchor=False)
workspace = Workspace()
if not workspace.entries("dataset"):
    empty_state("A study needs a labelled dataset, and there is none yet.", "data", "Add a dataset")

form, progress = st.container(), st.container()
arms, baseline = choose_arms(workspace)
if not is_read_only():
    with form.expander("Start a study", expanded=not arms):
        study_form(workspace)
with progress:
    follow(workspace, "study", makes="run")
if len(arms) < 2 or baseline is None:
    sentence("Does a part of the model help? Start a study, or choose two or more runs.")
    st.stop()

comparison = comparison_of(arms, baseline)
sentence(comparison.sentence(), "call")
warn(
    f"“{name}” is not comparable with the baseline: {why}."
    for name, why in comparison.apart.items()
)
view = st.segmented_control(
    "Show",
    _VIEWS,
    default=_VIEWS[0],
    required=True,
    key="show",
    bind="query-params",
    label_visibility="collapsed",
)
if view == "Differences":
    differences_view(comparison)
elif view == "Breakdowns":
    breakdowns_view(comparison)
elif view == "Side by side":
    side_by_side(comparison, arms)
else:
    repeat_view(comparison, arms)
