"""The map of macro-F1 over coupling and depth."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gdmfn.analysis.words import NOTICEABLE, counted
from gdmfn.exports.lab_figures import map_figure
from gdmfn.lab.landscape import CAUTION, DEPTHS, Landscape
from gdmfn.lab.state import LabState
from gdmfn.ui import charts
from gdmfn.ui.lab.bench import Bench
from gdmfn.ui.lab.link import change
from gdmfn.ui.take_away import figure_buttons, table_buttons
from gdmfn.ui.widgets import sentence


def map_view(bench: Bench, state: LabState) -> None:
    with st.spinner("Trying every coupling and depth"):
        landscape = bench.survey(state.smoothing)
    sentence(finding := _finding(landscape), "call")

    def go_to(cell: int) -> None:
        row, column = divmod(cell, len(landscape.couplings))
        coupling, depth = landscape.couplings[column], DEPTHS[row]
        change(
            view="layers",
            own=False,
            coupling=coupling,
            layers=max(depth, state.layers),
            layer=depth,
        )

    here = state.coupling, state.layers if state.layer is None else state.layer
    figure = _figure(landscape, here)
    charts.show(figure, "Macro-F1 by coupling and layers", 520, key="lab-map", on_click=go_to)
    sentence(f"Blue beats layer 0, and red is worse. Click a cell to go there. {CAUTION}", "note")
    if not state.present:
        with st.container(horizontal=True):
            figure_buttons("map", partial(map_figure, landscape, finding))
            table_buttons("numbers", landscape.table)


def _finding(landscape: Landscape) -> str:
    scores, start = landscape.macro_f1, landscape.macro_f1[0, 0]
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    if scores.max() <= start + NOTICEABLE:
        return f"No setting here clearly beats the macro-F1 of {start:.3f} at layer 0."
    return (
        f"{(scores[1:] > start + NOTICEABLE).mean():.0%} of these settings beat layer 0 "
        f"({start:.3f}). The best, {scores.max():.3f}, is {counted(DEPTHS[row], 'layer')} at "
        f"coupling {landscape.couplings[column]:g}."
    )


def _figure(landscape: Landscape, here: tuple[float, int]) -> go.Figure:
    lowest, start, highest = landscape.colour_range
    colours = [[0, "#b2182b"], [(start - lowest) / (highest - lowest), "#f7f7f7"], [1, "#2166ac"]]
    figure = go.Figure()
    figure.add_heatmap(
        z=landscape.macro_f1,
        zmin=lowest,
        zmax=highest,
        colorscale=colours,
        colorbar={"title": "Macro-F1", "thickness": 14},
        hoverinfo="skip",
    )
    better_rows, better_columns = np.nonzero(landscape.macro_f1 > start + NOTICEABLE)
    figure.add_scatter(
        x=better_columns,
        y=better_rows,
        name="Beats layer 0",
        mode="markers",
        marker={
            "symbol": "cross",
            "size": 7,
            "color": "#222",
            "line": {"width": 0.5, "color": "white"},
        },
        hoverinfo="skip",
    )
    marks = {"You are here": here, **landscape.marks}
    for (name, point), symbol in zip(marks.items(), ("square", "star", "diamond"), strict=False):
        across, up = landscape.cell(*point)
        fill, size = ("rgba(0,0,0,0)", 24) if symbol == "square" else ("#f0c000", 15)
        marker = {
            "symbol": symbol,
            "size": size,
            "color": fill,
            "line": {"width": 2, "color": "#666"},
        }
        figure.add_scatter(
            x=[across], y=[up], name=name, mode="markers", marker=marker, hoverinfo="skip"
        )
    # A heatmap's cells cannot be selected, so an invisible point stands in each.
    rows, columns = np.indices(landscape.macro_f1.shape).reshape(2, -1)
    figure.add_scatter(
        x=columns,
        y=rows,
        customdata=list(range(len(rows))),
        text=[f"{layers} layers at {c:g}: {f1:.3f}" for c, layers, f1 in landscape.table().rows()],
        hoverinfo="text",
        mode="markers",
        marker={"opacity": 0, "size": 22, "symbol": "square"},
        showlegend=False,
    )

    def axis(title: str, values: np.ndarray | tuple[int, ...]) -> dict[str, object]:
        ticks = {"tickvals": [*range(len(values))], "ticktext": [f"{one:g}" for one in values]}
        return ticks | {
            "title": title,
            "range": [-0.5, len(values) - 0.5],
            "showgrid": False,
            "zeroline": False,
        }

    return figure.update_layout(
        xaxis=axis("Coupling", landscape.couplings), yaxis=axis("Layers", DEPTHS)
    )
