"""The graph playing layer by layer beside its curves: alone, or with the other methods."""

from functools import partial

import polars as pl
import streamlit as st

from gdmfn.analysis.words import smoothing_phrase
from gdmfn.exports.lab_figures import course_figure
from gdmfn.lab.course import Course
from gdmfn.lab.curves import Chart, charts_across, charts_of
from gdmfn.lab.diagnosis import diagnose
from gdmfn.lab.rivals import ABOUT, parting_sentence
from gdmfn.lab.state import LabState
from gdmfn.ui.graph_view import Source, graph_view
from gdmfn.ui.lab.bench import Bench
from gdmfn.ui.lab.link import moved, start_of
from gdmfn.ui.take_away import figure_buttons, table_buttons
from gdmfn.ui.widgets import sentence

_OURS = "Mean-field"


def layers_view(bench: Bench, state: LabState) -> None:
    course = bench.follow(None if state.own else state.smoothing)
    story = [diagnose(course, layer).sentence for layer in range(course.layers + 1)]
    _play(bench, state, {_OURS: course}, charts_of(course), story)


def methods_view(bench: Bench, state: LabState) -> None:
    ours = bench.follow(None if state.own else state.smoothing)
    with st.spinner("Running the other methods"):
        courses = {_OURS: ours} | bench.rivals(state.smoothing)
    gcn = courses["GCN propagation"]
    deepest = max(ours.layers, gcn.layers)
    story = [parting_sentence(ours, gcn, layer) for layer in range(deepest + 1)]
    _play(bench, state, courses, charts_across(courses), story)
    if not state.present:
        sentence(ABOUT, "note")


def _play(
    bench: Bench, state: LabState, courses: dict[str, Course], charts: list[Chart], story: list[str]
) -> None:
    sources = [
        Source(name * (len(courses) > 1), one.called, one.belief, one.unsure, one.macro_f1.tolist())
        for name, one in courses.items()
    ]
    graph_view(
        f"lab-{bench.key}",
        bench.specimen.dataset,
        sources,
        bench.layout,
        start=start_of(state),
        kept=bench.kept,
        curves=charts,
        story=story,
        on_move=moved,
    )
    if state.present:
        return
    layer = len(story) - 1 if state.layer is None else min(state.layer, len(story) - 1)
    setting = "The run's own layers" if state.own else smoothing_phrase(state.smoothing)
    caption = f"{setting}. {story[layer]} Scores are of held-out articles, with no temperature."

    def table() -> pl.DataFrame:
        return pl.concat(
            one.table().select(pl.lit(name).alias("method"), pl.all())
            for name, one in courses.items()
        )

    with st.container(horizontal=True):
        figure_buttons(
            "layers", partial(course_figure, courses, charts, bench.layout, layer, caption)
        )
        table_buttons("numbers", table)
