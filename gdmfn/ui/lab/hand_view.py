"""Eight articles to edit, and the equation worked for one of them."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import polars as pl
import streamlit as st

from gdmfn.colours import GREY, class_colours
from gdmfn.lab.by_hand import NODES, Working, weights_of, with_link, work_out
from gdmfn.lab.generated import CLASSES
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState
from gdmfn.ui import charts
from gdmfn.ui.lab.link import bound, change, current
from gdmfn.ui.take_away import table_buttons
from gdmfn.ui.widgets import sentence

_PLACES = np.array([[0, 1], [1, 2], [1, 0], [2, 1], [3.2, 1], [4.2, 2], [5.2, 1], [4.2, 0]])


def hand_view(specimen: Specimen, state: LabState) -> None:
    deepest = max(state.layers, 2)
    layer = min(state.layer or 1, deepest)
    states = [*specimen.states(state.smoothing.model_copy(update={"layers": layer}))]
    picture, arithmetic = st.columns(2, gap="large")
    with picture:
        st.slider("The step to layer", 1, deepest, **bound("layer", layer))
        charts.show(
            _figure(state, states[-2][:, 0, 0].exp().numpy()),
            "Eight linked articles",
            260,
            key="lab-small-graph",
            on_click=lambda node: change(node=node),
        )
        sentence(
            f"Each article shows its belief at layer {layer - 1} that it is a hoax (orange), "
            "not reliable (blue). Each link shows its shared users.",
            "note",
        )
        st.segmented_control("Article", [*NODES], required=True, **bound("node", state.node))
        _editor(state)
    with arithmetic:
        working = work_out(specimen, state.smoothing, state.node, layer)
        _arithmetic(working, state, layer)
        if not state.present:
            with st.container(horizontal=True):
                table_buttons("terms", lambda: _terms(working))


def _editor(state: LabState) -> None:
    row = NODES.index(state.node)

    def believe(percent: int) -> None:
        change(beliefs=(*current().beliefs[:row], percent, *current().beliefs[row + 1 :]))

    def link(other: str, users: int) -> None:
        change(links=with_link(current().links, state.node, other, users))

    label = f"{state.node}'s own belief that it is a hoax"
    st.slider(label, 0, 100, format="%d%%", **bound("belief", state.beliefs[row], believe))
    st.caption(f"Users that {state.node} shares with")
    others = [
        (other, users)
        for other, users in zip(NODES, weights_of(state.links)[row], strict=True)
        if other != state.node
    ]
    for cell, (other, users) in zip(st.columns(len(others), gap="xsmall"), others, strict=True):
        cell.number_input(other, 0, 99, **bound(f"link-{other}", int(users), partial(link, other)))


def _terms(working: Working) -> pl.DataFrame:
    heard = {f"Q({name})": working.heard[:, at] for at, name in enumerate(CLASSES)}
    costs = {f"cost to {name}": working.costs[:, at] for at, name in enumerate(CLASSES)}
    return pl.DataFrame({"neighbour": working.neighbours, "A": working.weights} | heard | costs)


def _arithmetic(working: Working, state: LabState, layer: int) -> None:
    own, number = (layer - 1, 4) if state.rule == "paper" else (0, 3)
    st.markdown(f"**Equation {number}, for article {state.node}**")
    st.latex(
        rf"Q^{{{layer}}} = \operatorname{{softmax}}"
        rf"(\ln Q^{{{own}}} - \lambda\, A\, Q^{{{layer - 1}}} M)"
    )
    if working.neighbours:
        st.markdown("1. Each neighbour puts a cost on each class: its weight × its belief × $M$.")
        st.table(
            _terms(working).with_columns(
                pl.col(pl.Float32, pl.Float64).map_elements("{:.3g}".format, pl.String)
            ),
            hide_index=True,
            border="horizontal",
        )
    else:
        st.markdown("1. It has no neighbours, so nothing puts a cost on either class.")
    st.markdown("2. The summed costs, times the coupling, come off the article's own evidence.")
    rows = [
        rf"\text{{{name}:}}\ & \ln {np.exp(working.own[at]):.3f} - {working.coupling:g} \times "
        rf"{working.costs[:, at].sum():.3f} = {working.total[at]:.3f}"
        for at, name in enumerate(CLASSES)
    ]
    st.latex(r"\begin{aligned}" + r"\\".join(rows) + r"\end{aligned}")
    st.markdown("3. The softmax makes those a belief again.")
    hoax, reliable = (f"e^{{{total:.3f}}}" for total in working.total)
    st.latex(
        rf"Q^{{{layer}}}(\text{{hoax}}) = \frac{{{hoax}}}{{{hoax} + {reliable}}} "
        rf"= \mathbf{{{working.belief[0]:.3f}}}"
    )


def _figure(state: LabState, chances: np.ndarray) -> go.Figure:
    hidden = {"visible": False}
    figure = go.Figure(layout={"xaxis": hidden, "yaxis": hidden, "showlegend": False})
    weights = np.triu(weights_of(state.links))
    for ends in np.argwhere(weights):
        (x, y), users = _PLACES[ends].T, weights[*ends]
        line = {"color": GREY, "width": min(1 + users / 2, 8)}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, opacity=0.5, hoverinfo="skip")
        figure.add_annotation(
            x=x @ [0.6, 0.4], y=y @ [0.6, 0.4], text=f"<b>{users:.0f}</b>", showarrow=False
        )
    hoax, reliable = class_colours(CLASSES)
    figure.add_scatter(
        x=_PLACES[:, 0],
        y=_PLACES[:, 1],
        customdata=[*NODES],
        text=[f"<b>{node}</b><br>{one:.0%}" for node, one in zip(NODES, chances, strict=True)],
        textfont={"color": "black"},
        mode="markers+text",
        hoverinfo="none",
        unselected={"marker": {"opacity": 1}, "textfont": {"color": "black"}},
        marker={
            "size": 52,
            "opacity": 1,
            "color": chances,
            "cmin": -0.15,
            "cmax": 1.15,
            "colorscale": [[0, reliable], [0.5, "#eeeeee"], [1, hoax]],
            "line": {"color": GREY, "width": [5 * (node == state.node) for node in NODES]},
        },
    )
    return figure
