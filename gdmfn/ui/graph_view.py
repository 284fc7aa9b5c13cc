"""The graph of articles. Stepping through the layers happens in the browser alone."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import streamlit as st

from gdmfn.colours import ANSWER_COLOURS, GREEN, GREY, class_colours, community_colours
from gdmfn.data.dataset import Dataset
from gdmfn.files import ASSETS
from gdmfn.graph.layout import Layout
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS
from gdmfn.tetrathlon.reading import Answers
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.training.summary import Scores
from gdmfn.ui.server import PLOTLY_URL

_MOST_EDGES = 12_000
_SCRIPTS = ("model", "plot", "controls")


@dataclass(frozen=True)
class Shown:
    """The beliefs on show: the run's own, or what the paper's layers would have made of them."""

    run: Run
    what_if: bool = False

    @property
    def beliefs(self) -> Beliefs:
        return self.run.what_if if self.what_if else self.run.beliefs

    @property
    def layers(self) -> np.ndarray:
        return self.beliefs.layers

    @property
    def scores(self) -> list[Scores]:
        return self.run.summary.paper_scores if self.what_if else self.run.summary.scores[0]


def graph_view(
    key: str,
    dataset: Dataset,
    shown: Shown | None,
    layout: Layout,
    communities: pl.DataFrame | None = None,
    *,
    layer: int | None = None,
    kept: np.ndarray | None = None,
    selected: int | None = None,
    answers: Answers | None = None,
) -> str | None:
    """Returns the id of an article that was just clicked. It opens on `layer`, or else the last.

    `key` identifies what is drawn: while it stays the same, so do the zoom and the controls.
    """
    classes, colours = list(dataset.labels), community_colours(layout.communities)
    words = [""] * len(colours) if communities is None else communities["words"]
    data = {
        "key": key,
        "plotlyUrl": PLOTLY_URL,
        "classes": classes,
        "colours": class_colours(classes),
        "grey": GREY,
        "fixedColour": GREEN,
        "startLayer": layer,
        "ids": dataset.articles["id"].to_list(),
        "openings": dataset.texts.fill_null("(no text)").str.head(140).to_list(),
        "edgeCount": len(layout.edges),
        "selected": selected,
        "answers": {task: _answer_colouring(answers, task) for task in TASKS} if answers else {},
        "communityLooks": [
            {"name": f"{place + 1}: {', '.join(words[place].split(', ')[:3])}", "colour": colour}
            for place, colour in enumerate(colours)
        ],
        "communities": _packed(layout.communities, "<i2"),
        "positions": _packed(layout.positions, "<f4"),
        "edges": _packed(layout.edges[:_MOST_EDGES], "<i4"),
        "labels": _packed(dataset.targets, "<i2"),
        "kept": _packed(np.ones(len(dataset)) if kept is None else kept, "u1"),
        **(_predictions(shown) if shown else {"scores": []}),
    }
    return _component()(key=f"graph-{key}", data=data, on_clicked_change=lambda: None).clicked


def _predictions(shown: Shown) -> dict[str, object]:
    return {
        "whatIf": shown.what_if,
        "scores": [scores.macro_f1 for scores in shown.scores],
        "scoresApply": not shown.run.summary.scoring,
        "predictions": _packed(shown.layers.argmax(2), "<i2"),
        "beliefs": _packed(np.round(shown.layers.max(2) * 100), "u1"),
        "unsure": _packed(shown.beliefs.unsure, "u1"),
    }


def _answer_colouring(answers: Answers, task: str) -> dict[str, object]:
    names, chances = QUESTIONS[task].answers, answers.probabilities[:, TASKS.index(task)]
    return {
        "names": names,
        "colours": [ANSWER_COLOURS.get(name, GREY) for name in names],
        "chosen": _packed(np.where(answers.usable, chances.argmax(1), -1), "<i2"),
        "beliefs": _packed(np.round(chances.max(1) * 100), "u1"),
    }


@st.cache_resource(show_spinner=False)
def _component() -> Any:
    def source(name: str) -> str:
        return (ASSETS / "graph" / name).read_text(encoding="utf-8")

    return st.components.v2.component(
        "gdmfn_graph",
        html=source("graph.html"),
        css=source("graph.css"),
        js="\n".join(source(f"{name}.js") for name in _SCRIPTS),
        isolate_styles=False,
    )


def _packed(values: np.ndarray, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()
