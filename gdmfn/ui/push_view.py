"""A run's prediction for one article, and the neighbours that pushed it."""

import numpy as np
import streamlit as st

from gdmfn.analysis.pushes import Pushes, pushes, users_between
from gdmfn.analysis.words import counted, link_phrase, linked_by
from gdmfn.training.replay import judges
from gdmfn.training.run import Run
from gdmfn.ui import charts
from gdmfn.ui.graph_view import Shown
from gdmfn.ui.widgets import sentence

_MOST_NEIGHBOURS = 9
_MOST_USERS_NAMED = 5


def push_view(run: Run, row: int) -> None:
    classes, connected = run.summary.classes, run.links.connected[row]
    folds = [run.summary.folds[fold] for fold in judges(run, row)]
    what_if = bool(connected) and not any(one.smoothing.layers for one in folds)
    if what_if:
        st.info(
            "This article was judged alone, with no mean-field layers. "
            "What follows is a what-if: how the paper's five layers would have moved it."
        )
    found = pushes(run, row, what_if)
    left, right = st.columns([2, 3], gap="large")
    with left:
        beliefs = Shown(run, what_if).layers[:, row]
        charts.show(charts.belief_by_layer(beliefs, classes), "Belief by layer", 260)
    with right:
        if not connected:
            sentence("It is linked to no other article, so no neighbour pushed it.")
            return
        sentence(
            f"Its {counted(found.pushers, 'neighbour')} moved the log-odds of "
            f"“{classes[found.winner]}” against “{classes[found.runner_up]}” from "
            f"{found.before:+.2f} to {found.after:+.2f}."
        )
        _table(run, row, found)
        sentence(
            f"Neighbours {linked_by(run.summary.graph)}. Their pushes add up to that change, which "
            "is taken before calibration.",
            "note",
        )


def _table(run: Run, row: int, found: Pushes) -> None:
    dataset, classes = run.dataset, run.summary.classes

    def pushed(amount: float) -> dict[str, object]:
        return {"Push": amount, "Towards": classes[found.winner if amount > 0 else found.runner_up]}

    def link(other: int) -> str:
        if run.summary.graph.kind != "users":
            return link_phrase(run.summary.graph, run.links.weights(np.array([row]))[0, other])
        users = users_between(dataset, row, other)
        more = f" and {len(users) - _MOST_USERS_NAMED:,} more" * (len(users) > _MOST_USERS_NAMED)
        return ", ".join(users[:_MOST_USERS_NAMED]) + more

    strongest = found.strongest(_MOST_NEIGHBOURS).tolist()
    rows = [
        pushed(found.by_article[other])
        | {"Neighbour": (dataset.texts[other] or "")[:200], "Linked by": link(other)}
        for other in strongest
    ]
    if rest := found.pushers - len(strongest):
        total = np.delete(found.by_article, strongest).sum()
        rows.append(pushed(total) | {"Neighbour": f"The other {rest:,}", "Linked by": ""})
    columns = {
        "Push": st.column_config.NumberColumn(format="%+.3f"),
        "Neighbour": st.column_config.TextColumn(width=280),
    }
    st.dataframe(rows, hide_index=True, column_config=columns)
