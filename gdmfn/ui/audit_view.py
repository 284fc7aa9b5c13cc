"""The leakage audit of a dataset, on request: each finding, its evidence and its fix."""

from html import escape

import plotly.graph_objects as go
import streamlit as st

from gdmfn.audit.checks import audit
from gdmfn.audit.cleaning import cleaned
from gdmfn.audit.finding import Finding, Tally
from gdmfn.ui import charts
from gdmfn.ui.loaded import dataset_of, once_per_entry
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import errors_shown, literal, sentence
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import save_dataset

_MOST_BARS_ACROSS = 12
_CHARACTERS_A_TICK = 36


def leakage_audit(workspace: Workspace, entry: Entry) -> None:
    st.subheader("Does the data give the answer away?", anchor=False)
    asked = st.session_state.setdefault("audited", set())
    if entry.id not in asked:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Run the audit", on_click=asked.add, args=[entry.id])
            st.caption("Tests dates, ids, sources, stock phrases and copies, in a few seconds.")
        return
    with st.spinner("Auditing"):
        findings, note = _audit_of(entry)
    if note:
        sentence(note)
    for number, finding in enumerate(findings):
        finding_card(workspace, entry, finding, f"finding-{entry.id}-{number}")


def finding_card(workspace: Workspace, dataset: Entry, finding: Finding, key: str) -> None:
    with st.container(border=True):
        words, evidence = st.columns([2, 3], gap="large")
        with words:
            st.markdown(f"**{literal(finding.title)}**")
            sentence(finding.message)
            _fix(workspace, dataset, finding, key)
        with evidence:
            if finding.tallies:
                figure = _stacked(finding.tallies, [*dataset.details["labels"]])
                height = min(110 + 30 * len(finding.tallies), 340)
                charts.show(figure, "Articles of each class", height, f"{key}-chart")
            if finding.examples:
                rows = [example.model_dump() for example in finding.examples]
                columns = {"family": "Set", "label": "Label", "id": "Id", "text": "Text"}
                st.dataframe(
                    rows,
                    hide_index=True,
                    height=38 + 35 * min(len(rows), 6),
                    column_order=columns,
                    column_config=columns,
                )


def _fix(workspace: Workspace, dataset: Entry, finding: Finding, key: str) -> None:
    if not (fix := finding.fix):
        sentence("There is no fix for this here. Report it beside any score.", "note")
        return
    sentence(fix.advice, "note")
    if is_read_only():
        return
    if fix.split:
        if st.button(f"Train with the {fix.split} split", key=key):
            link = {"dataset": dataset.id, "split": fix.split}
            st.switch_page("pages/train.py", query_params=link)
    elif st.button("Make the cleaned copy", key=key):
        with errors_shown(), st.spinner("Copying"):
            copy, name = cleaned(dataset_of(dataset), [finding]), f"{dataset.name[:70]} cleaned"
            stored = save_dataset(workspace, copy, name, rename=True)
            st.switch_page("pages/data.py", query_params={"dataset": stored.id})


def _stacked(tallies: list[Tally], labels: list[str]) -> go.Figure:
    """Bars are placed by number, since two names may be alike once cut short."""
    looks = charts.class_bars(labels)
    names = [escape(tally.name[:_CHARACTERS_A_TICK], quote=False) for tally in tallies]
    upright = len(tallies) > _MOST_BARS_ACROSS
    place, length = "xy" if upright else "yx"
    figure = go.Figure(layout={"barmode": "stack", "legend": {"traceorder": "normal"}})
    for label in tallies[0].by_class:
        figure.add_bar(
            name=escape(label, quote=False),
            marker=looks.get(label),
            orientation="v" if upright else "h",
            customdata=names,
            hovertemplate=f"%{{customdata}}: %{{{length}:,}}",
            **{length: [tally.by_class[label] for tally in tallies]},
        )
    step = len(names) // 4 if upright else 1
    ticks = {"tickvals": [*range(len(names))][::step], "ticktext": names[::step]}
    return figure.update_layout(
        {
            f"{place}axis": ticks | {"autorange": True if upright else "reversed"},
            f"{length}axis": {"title": "Articles, copies counted once"},
        }
    )


@once_per_entry
def _audit_of(entry: Entry) -> tuple[list[Finding], str | None]:
    return audit(dataset_of(entry))
