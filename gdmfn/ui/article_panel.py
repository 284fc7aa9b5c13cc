"""One article: its text, its belief by layer and its neighbourhood."""

import numpy as np
import streamlit as st
from jinja2 import Environment, FileSystemLoader

from gdmfn.analysis.leads import links
from gdmfn.analysis.words import counted, lead_sentence, link_phrase, linked_by
from gdmfn.colours import GREY, class_colours, class_places
from gdmfn.files import ASSETS
from gdmfn.ui import charts
from gdmfn.ui.graph_view import Shown
from gdmfn.ui.server import VIS_URL
from gdmfn.ui.subject import Subject
from gdmfn.ui.widgets import sentence

_PAGES = {
    "article": ("Open in full", ":material/article:"),
    "graph": ("Find it on the graph", ":material/hub:"),
    "leads": ("Check it among the leads", ":material/checklist:"),
}
_MOST_NEIGHBOURS = 20
# The classes' shapes, as far as vis-network has them.
_SHAPES = ["dot", "triangle", "square", "diamond", "triangleDown", "star", "hexagon", "hexagon"]
_MOST_EDGES_BETWEEN_NEIGHBOURS = 30


def facts_line(article: dict[str, object]) -> str:
    names = {"label": "Label in the data", "group": "Event", "source": "Source", "id": "Id"}
    facts = [f"{name}: {article[key]}" for key, name in names.items() if article[key]]
    return " · ".join([*facts, str(article["url"] or "")]).removesuffix(" · ")


def article_text(subject: Subject, row: int, here: str) -> None:
    article = subject.dataset.articles.row(row, named=True)
    if article["title"]:
        sentence(article["title"], "headline")
    sentence(article["text"] or "", "body")
    sentence(facts_line(article), "note")
    article_links(subject, row, here)


def article_links(subject: Subject, row: int, here: str) -> None:
    """To the same article on the pages other than `here`, and on the web."""
    with st.container(horizontal=True):
        for page, (label, icon) in _PAGES.items():
            if page != here:
                query = subject.link(row)
                st.page_link(f"pages/{page}.py", label=label, icon=icon, query_params=query)
        if address := links(subject.dataset)[row]:
            st.page_link(address, label="The original", icon=":material/open_in_new:")


def article_panel(subject: Subject, shown: Shown | None, row: int) -> None:
    about, around = st.columns(2, gap="large")
    with about:
        article_text(subject, row, here="graph")
        if shown:
            sentence(lead_sentence(shown.run, row), "call")
            bars = charts.belief_by_layer(shown.layers[:, row], shown.run.summary.classes)
            charts.show(bars, "Belief by layer", 220)
            st.caption(
                "What-if: the bars show the paper's layers, which this run does not use."
                if shown.what_if
                else "The bars are the layers' raw beliefs. The figure above is calibrated."
            )
    with around:
        everyone = subject.links.neighbours(row)
        neighbours, total = everyone[:_MOST_NEIGHBOURS], len(everyone)
        if not total:
            sentence("This article is linked to no other.")
            return
        drawing = _neighbourhood(subject, shown, np.append(row, neighbours))
        st.iframe(drawing, height=420, alt="Neighbours")
        some = f" The {len(neighbours)} closest are drawn." * (total > len(neighbours))
        colours = " Colours and shapes are the last layer's calls, and ? is unsure." * bool(shown)
        st.caption(
            f"The big one and {counted(total, 'other article')} {linked_by(subject.graph)}."
            f"{some}{colours} Thicker lines are stronger links. Drag, or hover to read."
        )


def _neighbourhood(subject: Subject, shown: Shown | None, rows: np.ndarray) -> str:
    """A page that draws `rows`, of which the first is the article itself."""
    from pyvis.network import Network

    dataset, classes = subject.dataset, list(subject.dataset.labels)
    colours, shared = class_colours(classes), subject.links.weights(rows)[:, rows]
    network = Network()
    # Its own template calls CDNs and writes tooltips as HTML.
    network.templateEnv = Environment(loader=FileSystemLoader(ASSETS), autoescape=True)
    network.templateEnv.globals["script_url"] = VIS_URL
    network.path = "neighbourhood.html"
    for node, row in enumerate(rows.tolist()):
        called, colour, opacity = "unsure: " * bool(shown), GREY, 0.6
        shape, label = "dot", "?" if shown else " "
        if shown and not shown.beliefs.unsure[-1, row]:
            beliefs = shown.layers[-1, row]
            called, colour = f"{classes[beliefs.argmax()]}: ", colours[beliefs.argmax()]
            opacity = float(beliefs.max() ** 2)
            shape, label = _SHAPES[class_places(classes)[beliefs.argmax()]], " "
        network.add_node(
            node,
            label=label,
            title=called + (dataset.texts[row] or "")[:200],
            color=colour,
            opacity=opacity,
            shape=shape,
            size=10 if node else 22,
        )
    pairs = sorted(
        zip(*np.nonzero(np.triu(shared, 1)), strict=True), key=lambda p: (p[0] > 0, -shared[p])
    )
    for one, other in pairs[: len(rows) - 1 + _MOST_EDGES_BETWEEN_NEIGHBOURS]:
        weight = float(shared[one, other])
        network.add_edge(
            int(one),
            int(other),
            value=weight,
            title=link_phrase(subject.graph, weight),
            color={"color": GREY, "opacity": 0.25 if one else 0.8},
        )
    return network.generate_html()
