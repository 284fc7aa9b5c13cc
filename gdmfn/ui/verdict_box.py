"""Recording a verdict on an article, and what it does to the others."""

import polars as pl
import streamlit as st

from gdmfn.analysis.ripple import as_classes, ripple, worth_checking
from gdmfn.analysis.words import counted
from gdmfn.training.run import Run
from gdmfn.ui.article_search import open_article
from gdmfn.ui.subject import Subject
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import errors_shown, sentence
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts

_MOST_SHOWN = 100


def verdict_box(subject: Subject, row: int) -> None:
    if is_read_only():
        return
    store, dataset, recorded = Verdicts(Workspace()), subject.dataset, subject.verdicts()
    none_yet = dict.fromkeys(("verdict", "note", "time"), "")
    own = next(recorded.filter(row=row).iter_rows(named=True), none_yet)
    offered = {name.casefold(): name for name in (*dataset.labels, *store.classes())}
    key = f"{subject.entry.id}-{dataset.articles['id'][row]}-{own['time']}-{own['verdict']}"
    with st.form(f"verdict-{key}", border=False):
        naming, noting = st.columns([1, 2])
        verdict = naming.selectbox(
            "Your verdict",
            [*offered.values()],
            index=[*offered].index(own["verdict"].casefold()) if own["verdict"] else None,
            placeholder="Choose a class, or type one",
            accept_new_options=True,
        )
        note = noting.text_input("Note", own["note"], placeholder="What you checked, and how")
        with st.container(horizontal=True, vertical_alignment="center"):
            saved = st.form_submit_button("Save the verdict", type="primary")
            undone = own["verdict"] and st.form_submit_button("Undo")
            if own["verdict"]:
                st.caption(f"Saved on {own['time'][:10]}.")
    with errors_shown():
        if saved:
            store.record(dataset, row, verdict or "", note)
        if undone:
            store.undo(dataset, row)
        if saved or undone:
            st.rerun()
    if own["verdict"] and (run := subject.run):
        known = as_classes(run, dict(recorded["row", "verdict"].rows()))
        _ripple_view(run, known, row)


def next_to_check(subject: Subject, label: str) -> None:
    if is_read_only() or not (run := subject.run):
        return

    def open_best() -> None:
        recorded = subject.verdicts()
        worth = worth_checking(run, as_classes(run, dict(recorded["row", "verdict"].rows())))
        worth[recorded["row"]] = 0
        if worth.any():
            open_article(run.dataset.articles["id"][int(worth.argmax())])
        else:
            st.toast("Every article has a verdict.")

    reason = "The one whose verdict would fix most predictions: its own and its neighbours'."
    st.button(label, on_click=open_best, help=reason, icon=":material/step:")


def _ripple_view(run: Run, known: dict[int, int], row: int) -> None:
    if row not in known:
        sentence("This verdict is not one of the run's classes, so it moves nothing.", "note")
        return
    found = ripple(run, known, {other: one for other, one in known.items() if other != row})
    moved, changed = found.moved, found.moved.filter(pl.col("was") != pl.col("now")).height
    if found.what_if:
        st.info("What-if: this run uses no mean-field layers, so the ripple borrows the paper's.")
    if run.dataset.targets[row] == known[row] and run.trained[:, row].any():
        sentence("The model has already learned this label, so the ripple is small.", "note")
    if moved.is_empty():
        sentence("Passed through the layers, this verdict moves no other article.")
        return
    sentence(
        f"Passed through the layers, this verdict moves {counted(moved.height, 'other article')} "
        f"and changes the call on {changed:,}. The run's own predictions and "
        "scores stay as they are."
    )
    moved = moved.head(_MOST_SHOWN)
    percent = st.column_config.NumberColumn(format="%.1f%%")
    st.dataframe(
        moved.select(
            run.dataset.texts[moved["row"]].str.head(200).alias("Article"),
            Towards="towards",
            Before=100 * pl.col("before"),
            After=100 * pl.col("after"),
            Was="was",
            Now="now",
        ),
        hide_index=True,
        height=min(250, 38 + 35 * moved.height),
        column_config={"Before": percent, "After": percent, "Article": {"width": "large"}},
    )
