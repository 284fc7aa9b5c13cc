"""The graph of articles. Stepping through the layers happens in the browser alone."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
import streamlit as st

from gdmfn.colours import (
    ANSWER_COLOURS,
    GREEN,
    GREY,
    MAGENTA,
    UNSURE_SHAPE,
    class_colours,
    class_shapes,
    community_looks,
)
from gdmfn.data.dataset import Dataset
from gdmfn.files import ASSETS
from gdmfn.graph.layout import Layout
from gdmfn.lab.curves import Chart
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS
from gdmfn.tetrathlon.reading import Answers
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.ui.server import PLOTLY_URL

_MOST_EDGES = 12_000
_SCRIPTS = ("model", "plot", "curves", "controls")
_UNSURE = 128


@dataclass(frozen=True)
class Source:
    """One model's predictions. The arrays are (layers + 1, articles), and `scores` is by layer."""

    name: str
    called: np.ndarray
    belief: np.ndarray
    unsure: np.ndarray
    scores: Sequence[float]
    what_if: bool = False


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

    def source(self, name: str = "") -> Source:
        summary = self.run.summary
        scores = summary.paper_scores if self.what_if else summary.scores[0]
        return Source(
            name,
            self.layers.argmax(2),
            self.layers.max(2),
            self.beliefs.unsure,
            [] if summary.scoring else [layer.macro_f1 for layer in scores],
            self.what_if,
        )


@dataclass(frozen=True)
class Start:
    """What the controls are set to whenever any of this changes. `None` is the last layer."""

    layer: int | None = None
    colour: str | None = None
    visit: int = 0


def graph_view(
    key: str,
    dataset: Dataset,
    sources: Sequence[Source],
    layout: Layout,
    communities: pl.DataFrame | None = None,
    *,
    start: Start | None = None,
    kept: np.ndarray | None = None,
    selected: int | None = None,
    answers: Answers | None = None,
    curves: Sequence[Chart] = (),
    story: Sequence[str] = (),
    on_move: Callable[[dict[str, Any]], None] | None = None,
) -> str | None:
    """Returns the id of an article that was just clicked.

    A single source is drawn before and after, or beside its `curves`; several, side by side.
    `story` has a sentence for each layer. `on_move` hears of the `layer` and `colour` chosen.
    `key` identifies what is drawn: while it stays the same, so do the zoom and the controls.
    """
    classes, looks = list(dataset.labels), community_looks(layout.communities)
    words = [""] * len(looks) if communities is None else communities["words"]
    data = {
        "key": key,
        "plotlyUrl": PLOTLY_URL,
        "classes": classes,
        "colours": class_colours(classes),
        "shapes": class_shapes(classes),
        "unsureShape": UNSURE_SHAPE,
        "grey": GREY,
        "fixedColour": GREEN,
        "brokenColour": MAGENTA,
        "start": vars(start or Start()) | {"linked": bool(on_move)},
        "curves": [asdict(chart) for chart in curves],
        "story": story,
        "ids": dataset.articles["id"].to_list(),
        "openings": dataset.texts.fill_null("(no text)").str.head(140).to_list(),
        "edgeCount": len(layout.edges),
        "selected": selected,
        "answers": {task: _answer_colouring(answers, task) for task in TASKS} if answers else {},
        "communityLooks": [
            {
                "name": f"{place + 1}: {', '.join(words[place].split(', ')[:3])}",
                "colour": colour,
                "symbol": shape,
            }
            for place, (colour, shape) in enumerate(looks)
        ],
        "communities": _packed(layout.communities, "<i2"),
        "positions": _packed(layout.positions, "<f4"),
        "edges": _packed(layout.edges[:_MOST_EDGES], "<i4"),
        "labels": _packed(dataset.targets, "<i2"),
        "kept": _packed(np.ones(len(dataset)) if kept is None else kept, "u1"),
        "sources": [_predictions(source) for source in sources],
    }
    key = f"graph-{key}"

    def moved() -> None:
        if on_move:
            on_move(st.session_state[key]["moved"])

    drawn = _component()(key=key, data=data, on_clicked_change=lambda: None, on_moved_change=moved)
    return drawn.clicked


def _predictions(source: Source) -> dict[str, object]:
    return {
        "name": source.name,
        "whatIf": source.what_if,
        "lastLayer": len(source.called) - 1,
        "scores": list(source.scores),
        "predictions": _packed(source.called, "<i2"),
        "beliefs": _packed(np.round(source.belief * 100) + _UNSURE * source.unsure, "u1"),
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
