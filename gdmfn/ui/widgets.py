"""Small parts of every page. Users' text reaches the screen only escaped or as plain text."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from gdmfn.errors import UserError, explain
from gdmfn.files import ASSETS
from gdmfn.jobs.runner import remove
from gdmfn.ui.visitors import fit_to_show, is_read_only
from gdmfn.workspace.catalog import Entry, Kind, Workspace


@contextmanager
def page_frame() -> Iterator[None]:
    st.html(ASSETS / "app.css")
    with errors_shown():
        yield


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError, MemoryError) as error:
        st.error(literal(fit_to_show(explain(error))))


def literal(text: str) -> str:
    """Markdown that shows `text` as typed.

    Streamlit makes links, emoji and arrows of plain text even after escaping, so the marks that
    start those are followed by an invisible joiner.
    """
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(?i)([:@<>-]|www)(?=\S)(?<![a-z]\\-)", "\\1\u2060", escaped)


def sentence(text: str, style: str = "lead") -> None:
    """A paragraph of plain text: a `lead`, `call`, `note`, `headline` or `body`."""
    st.html(f'<p class="gdmfn-{style}">{html.escape(text)}</p>')


def warn(sentences: Iterable[str]) -> None:
    for text in sentences:
        st.warning(literal(text), icon=":material/warning:")


def empty_state(message: str, page: str, action: str) -> NoReturn:
    st.info(message)
    if not is_read_only():
        st.page_link(f"pages/{page}.py", label=action, icon=":material/arrow_forward:")
    st.stop()


def choose(kind: Kind, among: list[Entry]) -> Entry | None:
    """A menu of datasets or runs. The choice is kept by id, in the URL and between pages."""
    entries = {entry.id: entry for entry in among}
    if not entries:
        return None
    wanted = st.query_params.get(kind)
    own_first = sorted(
        entries.values(), key=lambda entry: entry.details.get("invented", entry.is_baseline)
    )
    preferred = wanted, st.session_state.get(f"last-{kind}"), own_first[0].id
    key = f"menu-{kind}"
    st.session_state[key] = next(one for one in preferred if one in entries)
    chosen = st.selectbox(
        kind.capitalize(),
        entries,
        format_func=lambda id_: entries[id_].name,
        key=key,
        on_change=lambda: _switch(kind, st.session_state[key]),
    )
    select(kind, chosen)
    return entries[chosen]


def _switch(kind: Kind, id_: str) -> None:
    """The open article stays open only between runs of one dataset."""
    workspace = Workspace()
    owners = {run.id: run.details["dataset"] for run in workspace.entries("run")}
    if kind == "dataset" or owners.get(id_) != owners.get(st.query_params.get("run", "")):
        st.query_params.pop("article", None)
    if kind == "dataset":
        st.query_params.pop("run", None)
    select(kind, id_)


def select(kind: Kind, id_: str) -> None:
    st.session_state[f"last-{kind}"] = id_
    if st.query_params.get(kind) != id_:
        st.query_params[kind] = id_


def invented_badge(dataset: Entry) -> None:
    if dataset.details["invented"]:
        st.badge("Demo: every article, post and user here is invented", color="orange")


def remove_button(workspace: Workspace, entry: Entry) -> None:
    others = workspace.dependants(entry)
    with st.popover(f"Remove this {entry.kind}"):
        also = f", and what needs it ({', '.join(one.name for one in others)})," if others else ""
        st.text(f"This deletes '{entry.name}'{also} for good.")
        if st.button("Remove", key=f"remove-{entry.id}"):
            remove(workspace, entry, with_runs=bool(others))
            st.query_params.clear()
            st.rerun()
