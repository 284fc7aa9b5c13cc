"""The lab's settings. Each writes itself to the link."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
import streamlit as st

from gdmfn.lab.generated import Recipe
from gdmfn.lab.names import DEMO, GENERATED, TWITTER15
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState
from gdmfn.settings import MOST_LAYERS, STRONGEST_COUPLING, Normalisation, Rule
from gdmfn.ui.lab.bench import tested_runs
from gdmfn.ui.lab.link import bound, change, current
from gdmfn.ui.widgets import literal
from gdmfn.workspace.catalog import Workspace

_COUPLINGS = [0, *(float(f"{m}e{e}") for e in range(-4, 2) for m in (1, 1.5, 2, 3, 5, 7)), 100]
_MOST_EDITED_CLASSES = 6
_NORMALISATIONS = {"none": "Raw counts", "row": "By row", "symmetric": "Symmetric"}


def graph_menu(state: LabState, demo: str | None) -> None:
    """`demo` is the id of the demo's run."""
    names = {GENERATED: "A generated graph", DEMO: "The demo"}
    names |= {run.id: run.name for run in tested_runs(Workspace()) if run.id != demo}
    wanted = DEMO if state.run == demo else state.run
    names.setdefault(wanted, "Twitter15" if wanted == TWITTER15 else "The run of this link")

    def switch(run: str) -> None:
        change(run=run, compatibility=None, own=False)

    st.selectbox("Graph", names, format_func=names.__getitem__, **bound("run", wanted, switch))


def recipe_sliders(state: LabState) -> None:
    for name, field in Recipe.model_fields.items():
        (least, most), value = field.metadata, getattr(state, name)
        kind = type(field.default)
        step = {"size": 20, "noise": 0.1}.get(name, 1 if kind is int else 0.01)
        label = "Share of hoaxes" if name == "balance" else name.capitalize()
        bounds = kind(least.ge), kind(most.le)
        st.slider(label, *bounds, step=step, help=field.description, **bound(name, value))


def coupling_slider(state: LabState) -> None:
    st.select_slider(
        "Coupling",
        sorted({*_COUPLINGS, state.coupling}),
        format_func="{:g}".format,
        help="How hard neighbours pull.",
        disabled=state.own,
        **bound("coupling", state.coupling),
    )


def layers_slider(state: LabState) -> None:
    binding = bound("layers", state.layers, lambda layers: change(layers=layers, layer=None))
    st.slider("Layers", 0, MOST_LAYERS, disabled=state.own, **binding)


def rule_menu(state: LabState) -> None:
    st.selectbox(
        "Rule",
        get_args(Rule),
        format_func=str.capitalize,
        help="The paper's rule builds each layer on the last. The anchored one starts each from "
        "the article's own evidence.",
        disabled=state.own,
        **bound("rule", state.rule),
    )


def edges_menu(state: LabState, specimen: Specimen) -> None:
    st.selectbox(
        "Edge weights",
        get_args(Normalisation),
        format_func=_NORMALISATIONS.__getitem__,
        help="A change rescales the coupling, so that the mean pull stays the same.",
        disabled=state.own,
        **bound("normalise", state.normalise, _rescaling("normalise", specimen)),
    )


def more_settings(state: LabState, specimen: Specimen) -> None:
    if specimen.own:
        st.toggle("Use the run's own settings, fold by fold", **bound("own", state.own))
    if specimen.trained.any():
        st.toggle(
            "Clamp the known labels",
            help="Training articles pass on their true label. They are never scored.",
            disabled=state.own,
            **bound("clamp", state.clamp),
        )
    if specimen.smoother.links.choice.kind != "text":
        binding = bound("damp_prolific", state.damp_prolific, _rescaling("damp_prolific", specimen))
        st.toggle("Prolific users count less", disabled=state.own, **binding)
    if len(specimen.classes) <= _MOST_EDITED_CLASSES:
        _matrix_editor(state, specimen.classes)


def _rescaling(name: str, specimen: Specimen) -> Callable[[Any], None]:
    def rescale(value: Any) -> None:
        old, new = current().smoothing, current().but(**{name: value}).smoothing
        change(coupling=min(specimen.equal_coupling(old, new), STRONGEST_COUPLING), **{name: value})

    return rescale


def _matrix_editor(state: LabState, classes: list[str]) -> None:
    usual = 1 - np.eye(len(classes))
    matrix = np.array(state.compatibility or usual)

    def setter(row: int, column: int) -> Callable[[float], None]:
        def write(cost: float) -> None:
            matrix[row, column] = cost
            change(compatibility=None if np.array_equal(matrix, usual) else matrix.tolist())

        return write

    st.caption("Compatibility: what a neighbour's class costs an article's class.")
    for row, theirs in enumerate(classes):
        for column, cell in enumerate(st.columns(len(classes))):
            cell.number_input(
                literal(f"{theirs} → {classes[column]}"),
                -STRONGEST_COUPLING,
                STRONGEST_COUPLING,
                step=0.5,
                format="%g",
                disabled=state.own,
                **bound(f"cost-{row}-{column}", float(matrix[row, column]), setter(row, column)),
            )
