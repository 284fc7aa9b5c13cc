"""Narrowing the graph down, and which article is open. That is kept in the URL, by its id."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdmfn.analysis.words import counted
from gdmfn.data.dataset import Dataset

_MOST_RESULTS = 200


def filters(
    dataset: Dataset, key: str, events: DeltaGenerator, words: DeltaGenerator
) -> tuple[np.ndarray, bool]:
    """Which articles pass, and whether any words were searched for."""
    groups = dataset.articles["group"]
    names = groups.drop_nulls().unique().sort().to_list()
    placeholder = "All events" if names else "This dataset names no events"
    chosen = events.multiselect(
        "Events", names, placeholder=placeholder, disabled=not names, key=f"events-{key}"
    )
    query = words.text_input("Search", placeholder="Words or an id", key=f"search-{key}")
    kept = dataset.search(query)
    if chosen:
        kept &= groups.is_in(chosen).fill_null(False).to_numpy()
    return kept, bool(query.strip())


def results(dataset: Dataset, kept: np.ndarray) -> None:
    rows = np.flatnonzero(kept)
    if not len(rows):
        st.info("No article matches. Try fewer words.")
        return
    listed = dataset.articles.select("id", dataset.texts.str.head(160))[rows[:_MOST_RESULTS]]
    openings = dict(listed.rows())
    some = f" (the first {_MOST_RESULTS})" if len(rows) > _MOST_RESULTS else ""
    st.selectbox(
        f"{counted(len(rows), 'article')} found{some}",
        openings,
        index=None,
        format_func=lambda id_: f"{openings.get(id_) or ''} [{id_}]",
        placeholder="Choose one to open it",
        key="search-result",
        on_change=lambda: open_article(st.session_state["search-result"]),
    )


def open_article(id_: str | None) -> None:
    if id_ is not None:
        st.query_params["article"] = id_


def open_row(dataset: Dataset) -> int | None:
    return dataset.articles["id"].index_of(st.query_params.get("article"))
