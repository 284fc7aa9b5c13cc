"""The graph as a figure, or as a file for Gephi."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gdmfn.analysis.words import graph_sentence
from gdmfn.colours import GREY, UNSURE_SHAPE, class_colours, class_shapes, community_looks
from gdmfn.data.dataset import Dataset
from gdmfn.exports.figures import MARKERS, drawing, for_xml
from gdmfn.graph.layout import Layout
from gdmfn.graph.links import Links
from gdmfn.training.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_EDGES, _MOST_IN_LEGEND = 4000, 16


class Look(NamedTuple):
    """`rows` is a mask of the articles that look so."""

    name: str
    colour: str
    rows: np.ndarray
    shape: str = "circle"


@dataclass(frozen=True)
class Picture:
    """Coloured by a run's predictions, or by community if there is none. `ringed` are rows."""

    dataset: Dataset
    links: Links
    layout: Layout
    run: Run | None = None
    ringed: tuple[int, ...] = ()

    def looks(self, layer: int = -1) -> list[Look]:
        if not self.run:
            found = self.layout.communities
            named = [
                Look(f"community {place + 1}", colour, found == place, shape)
                for place, (colour, shape) in enumerate(community_looks(found))
            ]
            return [Look("others", GREY, (found < 0) | (found >= len(named)), UNSURE_SHAPE), *named]
        classes, subjects = self.run.summary.classes, self.run.subjects
        called, unsure = self.run.beliefs.layers[layer].argmax(1), self.run.beliefs.unsure[layer]
        return [
            Look("training articles", "#e3e5e8", ~subjects),
            Look("unsure", GREY, subjects & unsure, UNSURE_SHAPE),
            *(
                Look(name, colour, subjects & ~unsure & (called == place), shape)
                for place, (name, colour, shape) in enumerate(
                    zip(classes, class_colours(classes), class_shapes(classes), strict=True)
                )
            ),
        ]


def figure_bytes(picture: Picture, kind: str) -> bytes:
    """`kind` is png or svg. A run with layers is drawn before and after them."""
    from matplotlib.lines import Line2D

    panels = {"Predictions" if picture.run else "Communities": -1}
    if picture.run and (layers := len(picture.run.beliefs.layers) - 1):
        panels = {"Each article alone": 0, f"After hearing its neighbours (layer {layers})": -1}
    with drawing(file := BytesIO(), kind, 1 + 6 * len(panels), 7.2) as figure:
        for place, (title, layer) in enumerate(panels.items(), start=1):
            _draw(figure.add_subplot(1, len(panels), place, title=title), picture, layer)
        shown = [look for look in picture.looks() if look.rows.any()][:_MOST_IN_LEGEND]
        figure.legend(
            [Line2D([], [], color=one.colour, marker=MARKERS[one.shape], ls="") for one in shown],
            [f" {for_xml(one.name)}" for one in shown],
            loc="outside upper center",
            ncols=min(len(shown), 3 * len(panels)),
            frameon=False,
        )
        caution = "\nA prediction is a lead to check, not a verdict." * bool(picture.run)
        about = f"Each mark is an article. {graph_sentence(picture.links.choice)}{caution}"
        figure.supxlabel(about, fontsize=8, color="#555555")
    return file.getvalue()


def _draw(axes: "Axes", picture: Picture, layer: int) -> None:
    points, edges = picture.layout.positions, picture.layout.edges[:_MOST_EDGES]
    # One line with gaps, which makes a far smaller file than a line for each edge.
    strokes = np.concatenate([points[edges], np.full((len(edges), 1, 2), np.nan)], axis=1)
    axes.plot(*strokes.reshape(-1, 2).T, color=GREY, alpha=0.2, linewidth=0.3, zorder=0)
    size = min(8, max(1.2, 200 / len(points) ** 0.5))
    for _, colour, rows, shape in picture.looks(layer):
        axes.plot(*points[rows].T, MARKERS[shape], color=colour, markersize=size, markeredgewidth=0)
    axes.plot(
        *points[[*picture.ringed]].T, "o", color="black", fillstyle="none", markersize=size + 7
    )
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal")
    axes.set_axis_off()


def gexf_bytes(picture: Picture) -> bytes:
    """Every article, with the edges that the app draws."""
    import networkx as nx
    from matplotlib.colors import to_rgb

    dataset, layout, run = picture.dataset, picture.layout, picture.run
    table = (
        run.beliefs.table(dataset, run.summary.classes) if run else dataset.articles["id", "label"]
    )
    table = table.rename({"id": "article_id", "label": "true_label"}).with_columns(
        label=dataset.texts.str.head(140), community=layout.communities + 1
    )
    graph = nx.Graph()
    for row, facts in enumerate(table.iter_rows(named=True)):
        known = {for_xml(name): fact for name, fact in facts.items() if fact is not None}
        graph.add_node(row)
        graph.nodes[row].update(
            {k: for_xml(v) if isinstance(v, str) else v for k, v in known.items()}
        )
    for _, colour, rows, _ in picture.looks():
        rgb = {name: round(255 * part) for name, part in zip("rgb", to_rgb(colour), strict=True)}
        for row in np.flatnonzero(rows).tolist():
            x, y = (1000 * layout.positions[row]).tolist()
            graph.nodes[row]["viz"] = {
                "color": rgb | {"a": 1},
                "position": {"x": x, "y": y, "z": 0},
            }
    weights = picture.links.pair_weights(layout.edges).tolist()
    graph.add_weighted_edges_from(zip(*layout.edges.T.tolist(), weights, strict=True))
    nx.write_gexf(graph, file := BytesIO())
    return file.getvalue()


PICTURE_FORMATS: dict[str, Callable[[Picture], bytes]] = {
    ".png": lambda picture: figure_bytes(picture, "png"),
    ".svg": lambda picture: figure_bytes(picture, "svg"),
    ".gexf": gexf_bytes,
}
