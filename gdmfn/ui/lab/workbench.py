"""The lab's controls, and under them the chosen view."""

import streamlit as st

from gdmfn.errors import UserError
from gdmfn.lab.by_hand import small_specimen
from gdmfn.lab.names import GENERATED
from gdmfn.lab.state import LabState
from gdmfn.ui.lab import controls
from gdmfn.ui.lab.bench import open_bench
from gdmfn.ui.lab.hand_view import hand_view
from gdmfn.ui.lab.map_view import map_view
from gdmfn.ui.lab.playback import layers_view, methods_view
from gdmfn.ui.widgets import literal, sentence

_VIEWS = {"layers": layers_view, "map": map_view, "methods": methods_view}


def workbench(state: LabState) -> None:
    try:
        bench = None if state.view == "hand" else open_bench(state)
    except UserError as absence:
        st.info(literal(str(absence)))
        return
    specimen = bench.specimen if bench else small_specimen(state.links, state.beliefs)
    state = state.but(own=state.own and bool(specimen.own))
    if len(state.compatibility or ()) != len(specimen.classes):
        state = state.but(compatibility=None)

    coupling, layers, rule, edges, more = st.columns([7, 6, 5, 5, 4], vertical_alignment="bottom")
    with coupling:
        controls.coupling_slider(state)
    with layers:
        controls.layers_slider(state)
    if not state.present:
        with rule:
            controls.rule_menu(state)
        with edges:
            controls.edges_menu(state, specimen)
        with more.popover("More", width="stretch"):
            controls.more_settings(state, specimen)
            if bench and state.run == GENERATED:
                st.caption("The generated graph")
                controls.recipe_sliders(state)

    if not bench:
        hand_view(specimen, state)
        return
    _VIEWS[state.view](bench, state)
    invented = " Everything here is invented." * specimen.dataset.invented
    sentence(f"Every article is scored by a fold that does not know its label.{invented}", "note")
