"""Opening what the lab works on. Results are shared by all visitors, and keyed by their inputs."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from gdmfn.errors import UserError
from gdmfn.graph.layout import Layout
from gdmfn.jobs.tasks import DemoTask, demo_run
from gdmfn.lab import course, landscape, rivals
from gdmfn.lab.generated import Recipe, generate
from gdmfn.lab.names import DEMO, GENERATED, TWITTER15
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState
from gdmfn.settings import Smoothing
from gdmfn.ui.job_panel import wait_for
from gdmfn.ui.loaded import once_per_entry, run_of
from gdmfn.ui.subject import Subject
from gdmfn.workspace.catalog import Entry, Workspace

_TWITTER15_CLASSES = {"false", "non-rumor", "true", "unverified"}


@dataclass(frozen=True)
class Bench:
    """`kept` is what is not faded."""

    key: str
    specimen: Specimen
    layout: Layout
    kept: np.ndarray | None = None

    def follow(self, smoothing: Smoothing | None) -> course.Course:
        return _follow(self, smoothing)

    def survey(self, form: Smoothing) -> landscape.Landscape:
        return _survey(self, form.model_copy(update={"coupling": 0, "layers": 0}))

    def rivals(self, smoothing: Smoothing) -> dict[str, course.Course]:
        return _rivals(self, smoothing.layers, smoothing.clamp, smoothing.damp_prolific)


def tested_runs(workspace: Workspace) -> list[Entry]:
    """One that scored new articles would only repeat the numbers of the run that it came from."""
    return [run for run in workspace.entries("run") if not run.is_scoring]


def named_runs(workspace: Workspace) -> dict[str, Entry]:
    """The runs that lessons use, under names that hold in every workspace."""
    runs = [run for run in tested_runs(workspace) if not run.is_baseline]
    alike = (r for r in runs if set(r.details["summary"]["classes"]) == _TWITTER15_CLASSES)
    found = {DEMO: demo_run(workspace), TWITTER15: next(alike, None)}
    return {name: entry for name, entry in found.items() if entry}


def open_bench(state: LabState) -> Bench:
    """The page stops here while the demo or a layout is being made."""
    if state.run == GENERATED:
        return _generated(state.recipe)
    workspace = Workspace()
    runs = {run.id: run for run in workspace.entries("run")} | named_runs(workspace)
    if state.run == DEMO and DEMO not in runs:
        wait_for(workspace, DemoTask())
        st.stop()
    if (entry := runs.get(state.run)) is None:
        raise UserError(
            "This needs a run on Twitter15. Download that on the Data page, and train on it."
            if state.run == TWITTER15
            else "Choose another graph above."
        )
    dataset = workspace.find("dataset", entry.details["dataset"])
    layout = Subject(dataset, entry).layout() or st.stop()
    return _stored(entry, dataset, layout)


@once_per_entry
def _stored(entry: Entry, dataset: Entry, _layout: Layout) -> Bench:
    run = run_of(entry, dataset)
    return Bench(entry.id, Specimen.of_run(run), _layout, run.subjects)


_shared = st.cache_resource(
    max_entries=40,
    show_spinner=False,
    hash_funcs={Bench: lambda bench: bench.key, Smoothing: repr, Recipe: repr},
)


@_shared
def _generated(recipe: Recipe) -> Bench:
    return Bench("-".join(map(str, dict(recipe).values())), *generate(recipe))


@_shared
def _follow(bench: Bench, smoothing: Smoothing | None) -> course.Course:
    return course.follow(bench.specimen, smoothing)


@_shared
def _survey(bench: Bench, form: Smoothing) -> landscape.Landscape:
    return landscape.survey(bench.specimen, form)


@_shared
def _rivals(bench: Bench, layers: int, clamp: bool, damp: bool) -> dict[str, course.Course]:
    return rivals.rival_courses(bench.specimen, layers, clamp, damp)
