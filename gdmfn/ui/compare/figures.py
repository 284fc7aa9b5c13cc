"""The Compare page's charts."""

from html import escape

import plotly.graph_objects as go
import polars as pl

from gdmfn.colours import GREY, series_colours
from gdmfn.comparing.comparison import Comparison
from gdmfn.exports.comparisons import FINDING_LOOKS

_LONGEST_NAME = 44
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")


def _label(text: object) -> str:
    """Long names tend to differ at their ends."""
    name = str(text)
    return escape(name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :], False)


def _rows(names: list[str]) -> dict[str, object]:
    ticks = {"tickvals": [*range(len(names))], "ticktext": [*map(_label, names)]}
    return ticks | {"range": [len(names) - 0.5, -0.5], "zeroline": False}


def forest(comparison: Comparison) -> go.Figure:
    figure, differences = go.Figure(), comparison.differences
    for finding, (colour, filled) in FINDING_LOOKS.items():
        found = [(at, one) for at, one in enumerate(differences.values()) if one.finding == finding]
        figure.add_scatter(
            x=[one.estimate for _, one in found],
            y=[at for at, _ in found],
            text=[f"{one.estimate:+.3f} ({one.low:+.3f} to {one.high:+.3f})" for _, one in found],
            error_x={
                "array": [one.high - one.estimate for _, one in found],
                "arrayminus": [one.estimate - one.low for _, one in found],
                "color": colour,
            },
            name=finding.capitalize(),
            mode="markers",
            hoverinfo="text",
            marker={"color": colour, "size": 11, "symbol": "circle" if filled else "circle-open"},
        )
    figure.add_vline(0, line={"color": GREY, "width": 1.5})
    across = {
        "title": f"Macro-F1, less that of {_label(comparison.baseline)}",
        "tickformat": "+.4~f",
    }
    return figure.update_layout(xaxis=across, yaxis=_rows([*differences]), showlegend=True)


def breakdown(table: pl.DataFrame, score: str, by_layer: bool = False) -> go.Figure:
    """Lines by layer; otherwise a row of dots for each part."""
    arms, parts = table.partition_by("arm", as_dict=True), table.unique("part", maintain_order=True)
    places = {part: at for at, part in enumerate(parts["part"])}
    figure = go.Figure()
    for index, (((arm,), own), colour) in enumerate(
        zip(arms.items(), series_colours(len(arms)), strict=True)
    ):
        shift = 0 if by_layer else 0.6 * ((index + 0.5) / len(arms) - 0.5)
        where, scores = [places[part] + shift for part in own["part"]], own["score"].to_list()
        figure.add_scatter(
            x=where if by_layer else scores,
            y=scores if by_layer else where,
            text=[f"{_label(arm)}: {one:.3f}" for one in scores],
            hoverinfo="text",
            name=_label(arm),
            mode="lines+markers" if by_layer else "markers",
            marker={"color": colour, "size": 9, "symbol": _SYMBOLS[index % len(_SYMBOLS)]},
        )
    if by_layer:
        layers = {"title": "Mean-field layer", "tick0": 0, "dtick": 1 + len(places) // 12}
        return figure.update_layout(xaxis=layers, yaxis={"title": score})
    names = [f"{part} ({count:,})" for part, count in parts["part", "articles"].rows()]
    return figure.update_layout(xaxis={"title": score}, yaxis=_rows(names))
