"""One article: its text, its belief by layer and its neighbourhood."""

import numpy as np
import streamlit as st
from jinja2 import Environment, FileSystemLoader

from gdmfn.analysis.words import counted, lead_sentence, link_phrase, linked_by
from gdmfn.files import ASSETS
from gdmfn.ui import charts
from gdmfn.ui.colours import GREY, class_colours
from gdmfn.ui.graph_view import Shown
from gdmfn.ui.server import VIS_URL
from gdmfn.ui.widgets import sentence

_MOST_NEIGHBOURS = 20
_MOST_EDGES_BETWEEN_NEIGHBOURS = 30


def facts_line(article: dict[str, object]) -> str:
    names = {"label": "Label in the data", "group": "Event", "source": "Source", "id": "Id"}
    facts = [f"{name}: {article[key]}" for key, name in names.items() if article[key]]
    return " · ".join([*facts, str(article["url"] or "")]).removesuffix(" · ")


def article_panel(shown: Shown, row: int, link: dict[str, str]) -> None:
    """`link` is the ids of the dataset and the run."""
    run = shown.run
    article, classes = run.dataset.articles.row(row, named=True), run.summary.classes
    about, around = st.columns(2, gap="large")
    with about:
        if article["title"]:
            sentence(article["title"], "headline")
        sentence(article["text"] or "", "body")
        sentence(facts_line(article), "note")
        st.page_link(
            "pages/article.py",
            label="Open in full: how it reads, its posts, and who pushed it",
            icon=":material/article:",
            query_params={**link, "article": article["id"]},
        )
        sentence(lead_sentence(run, row))
        charts.show(charts.belief_by_layer(shown.layers[:, row], classes), "Belief by layer", 220)
        st.caption(
            "What-if: the bars show the paper's layers, which this run does not use."
            if shown.what_if
            else "The bars are the layers' raw beliefs. The figure above is adjusted on validation."
        )
    with around:
        everyone = run.links.neighbours(row)
        neighbours, total = everyone[:_MOST_NEIGHBOURS], len(everyone)
        if not total:
            sentence("This article is linked to no other, so the layers leave it as it is.")
            return
        st.iframe(_neighbourhood(shown, np.append(row, neighbours)), height=420, alt="Neighbours")
        some = (
            f" The {len(neighbours)} closest are drawn," if total > len(neighbours) else " They are"
        )
        st.caption(
            f"The diamond and {counted(total, 'other article')} {linked_by(run.summary.graph)}."
            f"{some} coloured by their own last layer, or grey if unsure. Thicker lines are "
            "stronger links. Drag, or hover to read."
        )


def _neighbourhood(shown: Shown, rows: np.ndarray) -> str:
    """A page that draws `rows`, of which the first is the article itself."""
    from pyvis.network import Network

    dataset, classes = shown.run.dataset, shown.run.summary.classes
    colours, shared = class_colours(classes), shown.run.links.weights(rows)[:, rows]
    network = Network()
    # Its own template calls CDNs and writes tooltips as HTML.
    network.templateEnv = Environment(loader=FileSystemLoader(ASSETS), autoescape=True)
    network.templateEnv.globals["script_url"] = VIS_URL
    network.path = "neighbourhood.html"
    for node, row in enumerate(rows.tolist()):
        beliefs, unsure = shown.layers[-1, row], shown.beliefs.unsure[-1, row]
        called = "unsure" if unsure else classes[beliefs.argmax()]
        network.add_node(
            node,
            label=" ",
            title=f"{called}: {(dataset.texts[row] or '')[:200]}",
            color=GREY if unsure else colours[beliefs.argmax()],
            opacity=0.6 if unsure else float(beliefs.max() ** 2),
            shape="dot" if node else "diamond",
            size=10 if node else 18,
        )
    pairs = sorted(
        zip(*np.nonzero(np.triu(shared, 1)), strict=True), key=lambda p: (p[0] > 0, -shared[p])
    )
    for one, other in pairs[: len(rows) - 1 + _MOST_EDGES_BETWEEN_NEIGHBOURS]:
        weight = float(shared[one, other])
        colour = {"color": GREY, "opacity": 0.25 if one else 0.8}
        network.add_edge(
            int(one),
            int(other),
            value=weight,
            title=link_phrase(shown.run.summary.graph, weight),
            color=colour,
        )
    return network.generate_html()
