"""Starting a study."""

from typing import Any, get_args

import streamlit as st

from gdmfn.jobs.study_task import StudyTask
from gdmfn.settings import PRESET_VIEWS, Baseline, Preset, Settings, Split
from gdmfn.studies.plan import SHARED_BY_ARMS
from gdmfn.ui.job_panel import start
from gdmfn.ui.widgets import choose, errors_shown
from gdmfn.views.registry import all_views
from gdmfn.workspace.catalog import Workspace

_QUESTIONS = {
    "leave_one_out": "Which views matter? Leave one out",
    "add_each": "Would another view help? Add one at a time",
    "with_and_without_layers": "Do the mean-field layers help?",
    "grid": "Which settings are best? A grid",
    "baselines": "Is the network better than simpler models?",
}


def study_form(workspace: Workspace) -> None:
    first, second = st.columns(2)
    with first:
        dataset = choose("dataset", workspace.entries("dataset"))
    if dataset is None:
        return
    question = second.selectbox("Question", _QUESTIONS, format_func=_QUESTIONS.__getitem__)
    presets, splits, seeds, names = st.columns(4)
    preset = presets.selectbox("Preset", get_args(Preset))
    values: dict[str, Any] = {
        "dataset": dataset.name,
        "preset": preset,
        "split": splits.selectbox("Split", get_args(Split), None, placeholder="auto"),
        "seeds": seeds.number_input("Seeds", 1, 100, 3),
        "name": names.text_input("Name of the study", placeholder="auto").strip() or None,
    }
    usual = f"The preset's: {', '.join(PRESET_VIEWS[preset])}"
    values["views"] = st.multiselect("Views to start from", all_views(), placeholder=usual) or None
    values["baselines"] = st.multiselect(
        "Baselines on the same folds",
        get_args(Baseline),
        get_args(Baseline) if question == "baselines" else ["majority"],
    )
    if question == "add_each":
        values[question] = st.multiselect("Views to add", all_views())
    elif question == "grid":
        values[question] = _grid()
    elif question != "baselines":
        values[question] = True
    if st.button("Start the study", type="primary", icon=":material/play_arrow:"):
        with errors_shown():
            start(workspace, StudyTask.of(workspace, values))


def _grid() -> dict[str, list[str]]:
    free = [name for name in Settings.model_fields if name not in (*SHARED_BY_ARMS, "views")]
    grid = {}
    for name in st.multiselect("Settings to vary", free):
        hint = Settings.model_fields[name].description
        typed = st.text_input(f"Values of `{name}`, with commas between", help=hint)
        grid[name] = [one.strip() for one in typed.split(",")]
    return grid
