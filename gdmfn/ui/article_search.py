"""Narrowing the graph down, and which article is open. That is kept in the URL, by its id."""

import numpy as np
import streamlit as st

from gdmfn.analysis.words import counted
from gdmfn.data.dataset import Dataset
from gdmfn.tetrathlon.questions import QUESTIONS
from gdmfn.tetrathlon.reading import Answers

_MOST_RESULTS = 200


def search_box(key: str) -> str:
    return st.text_input("Search", placeholder="Words or an id", key=f"search-{key}").strip()


def event_filter(dataset: Dataset, key: str) -> np.ndarray:
    groups = dataset.articles["group"]
    names = groups.drop_nulls().unique().sort().to_list()
    placeholder = "All events" if names else "None named"
    chosen = st.multiselect(
        "Events", names, placeholder=placeholder, disabled=not names, key=f"events-{key}"
    )
    return groups.is_in(chosen).fill_null(False).to_numpy() | (not chosen)


def answer_filter(answers: Answers | None, key: str) -> np.ndarray | bool:
    """Articles must match in every task that is asked for, in any of its chosen answers."""
    chosen = st.multiselect(
        "Reads as",
        [answer for question in QUESTIONS.values() for answer in question.answers],
        placeholder="Anything" if answers else "Not read yet",
        disabled=not answers,
        key=f"answers-{key}",
    )
    kept: np.ndarray | bool = True
    for task, question in QUESTIONS.items():
        if answers and (wanted := set(chosen) & set(question.answers)):
            kept &= np.any([answers.given(task, answer) for answer in wanted], axis=0)
    return kept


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
    id_ = st.query_params.get("article")
    row = dataset.articles["id"].index_of(id_)
    if id_ and row is None:
        st.warning("The article that this link names is not in this dataset.")
    return row
