"""The lab's state lives in the page's link, and nowhere else."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gdmfn.lab.state import LabState
from gdmfn.ui.graph_view import Start

_START = "lab-start"


def current() -> LabState:
    return LabState.of_query(st.query_params)[0]


def read_link() -> LabState:
    """Once a rerun, before anything is drawn."""
    state, unreadable = LabState.of_query(st.query_params)
    if unreadable:
        st.warning(f"This link's {' and '.join(unreadable)} cannot be used, so the default is.")
    return state


def go(state: LabState) -> None:
    st.query_params.from_dict(state.query())


def change(**changes: Any) -> None:
    go(current().but(**changes))


def moved(layer_and_colour: dict[str, Any]) -> None:
    """The browser already shows this, so it only needs writing down."""
    change(**layer_and_colour)
    st.session_state[_START] = st.session_state[_START][0], _shown(current())


def start_of(state: LabState) -> Start:
    """It stays the same while only the browser's own controls move, so as not to fight them."""
    start, shown = st.session_state.get(_START, (Start(), None))
    if shown != _shown(state):
        start = Start(state.layer, state.colour, start.visit + 1)
        st.session_state[_START] = start, _shown(state)
    return start


def _shown(state: LabState) -> tuple[object, ...]:
    return state.layer, state.colour, state.run, state.recipe, state.view, state.layers, state.own


def bound(name: str, value: Any, on_change: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and write its changes to the link."""
    key = f"lab-{name}"
    st.session_state[key] = value
    write = on_change or (lambda new: change(**{name: new}))
    return {"key": key, "on_change": lambda: write(st.session_state[key])}
