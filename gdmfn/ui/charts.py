"""The small charts."""

from collections.abc import Callable, Sequence
from html import escape
from itertools import groupby
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from gdmfn.colours import ANSWER_COLOURS, BLUE, GREY, VERMILION, class_colours, class_places
from gdmfn.progress import Epoch
from gdmfn.training.summary import RunSummary, Trust

_MOST_CLASSES = 20
_PATTERNS = ["", "/", ".", "x", "\\", "-", "|", "+"]


def show(
    figure: go.Figure,
    description: str,
    height: int = 300,
    key: str | None = None,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """`on_click` is given the `customdata` of a point that is clicked, and needs a `key`."""

    def clicked() -> None:
        for point in st.session_state[str(key)].selection.points[:1]:
            if on_click and "customdata" in point:
                on_click(point["customdata"])

    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 10, "t": 10, "b": 0},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "title": None},
        dragmode=False,
    )
    events: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"} if on_click else {}
    st.plotly_chart(figure, config={"displayModeBar": False}, alt=description, key=key, **events)


def _plain(names: Sequence[str]) -> list[str]:
    """Plotly reads its labels as HTML."""
    return [escape(name, quote=False) for name in names]


def class_bars(classes: Sequence[str]) -> dict[str, dict[str, object]]:
    """Each class's marker, with a pattern for those who cannot tell its colour."""
    hatching = {"fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.55, "solidity": 0.18}
    looks = zip(classes, class_colours(classes), class_places(classes), strict=True)
    return {
        name: {"color": colour, "pattern": hatching | {"shape": _PATTERNS[place]}}
        for name, colour, place in looks
    }


def _layer_axis(layers: int) -> dict[str, object]:
    return {"title": "Mean-field layer", "tick0": 0, "dtick": 1 + layers // 12}


def class_balance(labels: dict[str, int]) -> go.Figure:
    """The largest classes, if there are too many to show."""
    bars = zip(_plain([*labels]), labels.values(), class_colours([*labels]), strict=True)
    names, counts, colours = zip(
        *sorted(bars, key=lambda bar: bar[1])[-_MOST_CLASSES:], strict=True
    )
    bar = go.Bar(x=counts, y=names, orientation="h", marker_color=colours, hoverinfo="skip")
    bar.texttemplate = "%{x:,}"
    return go.Figure(bar, {"yaxis": {"type": "category"}, "xaxis": {"visible": False}})


def confusion_matrix(summary: RunSummary) -> go.Figure:
    counts, names = np.array(summary.confusion), _plain(summary.classes)
    heatmap = go.Heatmap(
        z=counts / counts.sum(axis=1, keepdims=True).clip(1),
        x=names,
        y=names,
        text=counts,
        texttemplate="%{text:,}" if len(names) <= _MOST_CLASSES else None,
        hovertemplate="%{z:.0%} of %{y} were called %{x}<extra></extra>",
        colorscale=[[0, "#eef1f4"], [1, "#2f3b47"]],
        zmin=0,
        zmax=1,
        xgap=3,
        ygap=3,
        showscale=False,
    )
    axes = {
        "xaxis": {"title": "Prediction", "type": "category"},
        "yaxis": {"title": "True label", "type": "category", "autorange": "reversed"},
    }
    return go.Figure(heatmap, axes)


def score_by_layer(summary: RunSummary) -> go.Figure:
    scores = [layer.macro_f1 for layer in summary.by_layer]
    lines = [go.Scatter(y=scores, name="This run", line_color=BLUE, marker_size=9)]
    lines[0].mode = "lines+markers"
    if summary.connected and not summary.smoothing:
        what_if = [layer.macro_f1 for layer in summary.paper_scores]
        style = {"color": VERMILION, "dash": "dot"}
        lines.insert(0, go.Scatter(y=what_if, name="What-if: the paper's layers", line=style))
    layers = max(len(line.y) for line in lines) - 1
    figure = go.Figure(lines, {"xaxis": _layer_axis(layers), "yaxis": {"title": "Macro-F1"}})
    floor = summary.majority.macro_f1
    figure.add_scatter(
        x=[-0.2, layers + 0.2],
        y=[floor, floor],
        mode="lines",
        name="Always the commonest class",
        line={"color": GREY, "dash": "dash"},
    )
    return figure.update_traces(hovertemplate="%{y:.3f}<extra></extra>")


def reliability(trust: Trust) -> go.Figure:
    bands, most = trust.reliability, max(band.articles for band in trust.reliability)
    ends = [min(0.5, bands[0].confidence), 1]
    ideal = go.Scatter(x=ends, y=ends, mode="lines", name="As sure as it is right")
    measured = go.Scatter(
        x=[band.confidence for band in bands],
        y=[band.accuracy for band in bands],
        text=[band.articles for band in bands],
        mode="lines+markers",
        name="This run (larger dots hold more articles)",
        line_color=BLUE,
        marker_size=[5 + 13 * (band.articles / most) ** 0.5 for band in bands],
        hovertemplate="%{text:,} articles: %{x:.0%} sure, %{y:.0%} right<extra></extra>",
    )
    ideal.update(line={"color": GREY, "dash": "dash"}, hoverinfo="skip")
    return go.Figure([ideal, measured], _percent_axes("How sure it was"))


def coverage(trust: Trust) -> go.Figure:
    shares, accuracies = zip(*trust.coverage, strict=True)
    figure = go.Figure(layout=_percent_axes("Share of articles answered, surest first"))
    figure.add_scatter(x=shares, y=accuracies, mode="lines", name="This run", line_color=BLUE)
    figure.add_scatter(
        x=[1 - trust.unsure_share],
        y=[trust.accuracy_when_sure],
        mode="markers",
        name="All but the unsure",
        marker={"color": VERMILION, "size": 11},
    )
    return figure.update_traces(hovertemplate="%{y:.1%} right on %{x:.0%}<extra></extra>")


def _percent_axes(across: str) -> dict[str, object]:
    percent = {"tickformat": ".1~%"}
    return {"xaxis": percent | {"title": across}, "yaxis": percent | {"title": "How often right"}}


def learning_curves(curve: list[Epoch]) -> go.Figure:
    """Every network so far, each from its own first epoch."""
    figure = go.Figure(layout={"xaxis": {"title": "Epoch"}, "yaxis": {"title": "Loss"}})
    points: list[Epoch | None] = []
    for _, epochs in groupby(curve, lambda epoch: epoch.network):
        points += [*epochs, None]
    for field, name, line in (
        ("training_loss", "Training articles", {"color": GREY, "dash": "dot"}),
        ("validation_loss", "Validation articles", {"color": BLUE}),
    ):
        x, y = zip(
            *((p.number, getattr(p, field)) if p else (None, None) for p in points), strict=True
        )
        figure.add_scatter(x=x, y=y, name=name, mode="lines", line=line, line_width=1.5)
    return figure


def belief_by_layer(beliefs: np.ndarray, classes: list[str]) -> go.Figure:
    """`beliefs` is (layers + 1, classes)."""
    bars = [
        go.Bar(y=column, name=name, marker=look, hovertemplate="%{y:.0%}")
        for column, name, look in zip(
            beliefs.T, _plain(classes), class_bars(classes).values(), strict=True
        )
    ]
    axes = {"xaxis": _layer_axis(len(beliefs)), "yaxis": {"title": "Belief", "tickformat": ".0%"}}
    return go.Figure(bars, {"barmode": "stack", "legend": {"traceorder": "normal"}, **axes})


def answer_shares(shares: dict[str, dict[str, float]], classes: Sequence[str] = ()) -> go.Figure:
    """A bar for each answer; with `classes`, one for each class beside each other."""
    looks = class_bars(classes)
    bars = [
        go.Bar(
            x=[*found],
            y=[*found.values()],
            name=escape(name, quote=False),
            marker=looks.get(name) or {"color": [ANSWER_COLOURS[answer] for answer in found]},
            texttemplate="%{y:.0%}",
            hovertemplate="%{y:.0%}",
        )
        for name, found in [*shares.items()][:_MOST_CLASSES]
    ]
    return go.Figure(bars, {"yaxis": {"tickformat": ".0%", "rangemode": "nonnegative"}})


def timeline(delays: np.ndarray) -> go.Figure:
    """Posts so far against time. That is logarithmic: most come at once, and a few years later."""
    minutes = np.sort(delays) / 60
    # A few hundred steps look the same as a hundred thousand.
    shown = np.unique(np.linspace(0, len(minutes) - 1, 500).astype(int))
    line = go.Scatter(
        x=minutes[shown].clip(0.5),
        y=shown + 1,
        line={"shape": "hv", "color": BLUE},
        hovertemplate="%{y:,} posts after %{x:,.0f} minutes<extra></extra>",
    )
    marks = {1: "1 min", 10: "10 min", 60: "1 hour", 360: "6 hours", 1440: "1 day"}
    marks |= {10_080: "1 week", 43_200: "1 month", 525_600: "1 year"}
    time = {"type": "log", "tickvals": [*marks], "ticktext": [*marks.values()]}
    axes = {"xaxis": time | {"title": "Since it appeared"}, "yaxis": {"title": "Posts so far"}}
    return go.Figure(line, axes)
