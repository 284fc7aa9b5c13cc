"""A comparison's differences, its breakdowns, and how to repeat its runs."""

import json
from functools import partial

import streamlit as st

from gdmfn.comparing import breakdowns
from gdmfn.comparing.comparison import Comparison
from gdmfn.exports.comparisons import COMPARISON_FORMATS
from gdmfn.ui import charts
from gdmfn.ui.compare import figures
from gdmfn.ui.compare.selection import arm_menu
from gdmfn.ui.take_away import file_button
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import sentence
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.provenance import provenance

_FILES = {".csv": "Table as CSV", ".md": "Markdown", ".tex": "LaTeX", ".svg": "Figure as SVG"}
_BREAKDOWNS = {
    "By layer": (breakdowns.by_layer, "Macro-F1"),
    "By class": (breakdowns.by_class, "F1"),
    "By event": (breakdowns.by_event, "Accuracy"),
    "By degree: total weight of an article's links": (breakdowns.by_degree, "Accuracy"),
}


def differences_view(comparison: Comparison) -> None:
    if count := len(comparison.differences):
        description = "Forest plot of each arm's difference from the baseline"
        charts.show(figures.forest(comparison), description, 130 + 32 * count)
    sentence(comparison.method(), "note")
    number = st.column_config.NumberColumn
    st.dataframe(
        comparison.table(),
        height="content",
        hide_index=True,
        placeholder="",
        column_config={
            "arm": "Arm",
            "finding": "Finding",
            "macro_f1": number("Macro-F1", format="%.3f"),
            "deviation": number("±", format="%.3f", help="The deviation over seeds."),
            "difference": number("Difference", format="%+.3f"),
            "low": number("From", format="%+.3f"),
            "high": number("To", format="%+.3f"),
            "accuracy": number("Accuracy", format="%.3f"),
            "seeds": "Seeds",
            "seconds": number("Seconds", format="%.1f", help="Of one core, without the features."),
            "gigabytes": number("GB", format="%.2f", help="A worker's memory as training ended."),
        },
    )
    with st.container(horizontal=True):
        for suffix, label in _FILES.items():
            file_button(
                label, f"comparison{suffix}", partial(COMPARISON_FORMATS[suffix], comparison)
            )
    st.subheader("The settings that differ", anchor=False)
    st.dataframe(breakdowns.differing_settings(comparison.runs), height="content", hide_index=True)


def breakdowns_view(comparison: Comparison) -> None:
    tables = {title: (make(comparison), score) for title, (make, score) in _BREAKDOWNS.items()}
    filled = [(title, *rest) for title, rest in tables.items() if rest[0].height]
    for first in range(0, len(filled), 2):
        for cell, (title, table, score) in zip(
            st.columns(2, gap="large"), filled[first:], strict=False
        ):
            with cell:
                st.subheader(
                    title.partition(":")[0], anchor=False, help=title.partition(": ")[2] or None
                )
                by_layer = title == "By layer"
                plot = max(280, 80 + 44 * table["part"].n_unique() * (not by_layer))
                legend = min(20 * table["arm"].n_unique(), plot)
                charts.show(figures.breakdown(table, score, by_layer), title, plot + legend)
    sentence(
        "Means over seeds. In brackets are the articles: small parts differ by chance.", "note"
    )


def repeat_view(comparison: Comparison, arms: dict[str, Entry]) -> None:
    if is_read_only():
        st.info("A read-only copy does not show this, since settings can name the server's files.")
        return
    with st.columns(2)[0]:
        name = arm_menu("Arm", "arm", [*arms]) or comparison.baseline
    found = provenance(Workspace(), arms[name], comparison.runs[name].dataset)
    if found["command"]:
        st.code(found["command"], "bash", wrap_lines=True)
    else:
        sentence(found["note"])
    sentence(f"The data's hash, with its labels: {found['data_hash']}", "note")
    versions = ", ".join(f"{library} {one}" for library, one in found["versions"].items())
    sentence(f"Trained on {found['device']}, with {versions}.", "note")
    file_button("All settings as JSON", "run.json", lambda: json.dumps(found, indent=1).encode())
