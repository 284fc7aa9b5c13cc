"""How a finished run did."""

import polars as pl
import streamlit as st

from gdmfn.analysis import words
from gdmfn.audit.finding import Finding
from gdmfn.ui import charts
from gdmfn.ui.audit_view import finding_card
from gdmfn.ui.loaded import run_of
from gdmfn.ui.saved_runs import save_run_button
from gdmfn.ui.take_away import table_buttons
from gdmfn.ui.widgets import sentence, warn
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import load_summary


def run_result(entry: Entry, dataset: Entry) -> None:
    summary = load_summary(entry)
    if summary.scoring:
        st.info("This run scored new articles with another's model. The figures are that model's.")
    sentence(words.result_sentence(summary))
    warn(words.warning_sentences(summary))
    if summary.findings:
        _findings(entry, dataset, summary.findings)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("See it on the graph", type="primary", icon=":material/hub:"):
            st.switch_page("pages/graph.py", query_params={"run": entry.id})
        if st.button("Find what to check", icon=":material/checklist:"):
            st.switch_page("pages/leads.py", query_params={"run": entry.id})
        table_buttons("predictions", lambda: run_of(entry, dataset).table())
        save_run_button(entry)
    matrix, layers = st.columns(2, gap="large")
    with matrix:
        st.subheader("What it mixed up", anchor=False)
        charts.show(charts.confusion_matrix(summary), "True labels against predictions")
    with layers:
        st.subheader("Score by layer", anchor=False)
        charts.show(charts.score_by_layer(summary), "Macro-F1 at each mean-field layer")
    sentence(words.layers_sentence(summary))
    reliability, coverage = st.columns(2, gap="large")
    with reliability:
        st.subheader("Does 80% mean 80%?", anchor=False)
        charts.show(charts.reliability(summary.trust), "Reliability curve: accuracy by confidence")
    with coverage:
        st.subheader("If it answers only when surest", anchor=False)
        charts.show(charts.coverage(summary.trust), "Accuracy against the share answered")
    sentence(words.trust_sentence(summary))
    if summary.early:
        sentence(" ".join(words.stage_sentence(summary, stage) for stage in summary.early))
    for note in words.left_out_sentences(summary):
        sentence(note, "note")
    sentence(
        f"Trained on {dataset.name} in {summary.seconds:.0f} s on {summary.device}, with the views "
        f"{', '.join(summary.views)}. Macro-F1 runs from 0 to 1 and counts every class equally. "
        "The scores count an unsure article as its likeliest class.",
        "note",
    )
    with st.expander("All the figures and settings"):
        scores = pl.DataFrame([layer.model_dump() for layer in summary.by_layer])
        st.dataframe(
            scores.with_columns(pl.all().round(3)).with_row_index("layer"), hide_index=True
        )
        choices = [
            {
                "held out": fold.name,
                "smoothing": words.smoothing_phrase(fold.smoothing)
                if fold.smoothing.layers
                else "none",
                "temperature": round(fold.temperatures[-1], 2),
                "validation macro-F1": round(fold.validation_macro_f1, 3),
            }
            for fold in summary.folds
        ]
        st.dataframe(choices, hide_index=True)
        st.json(summary.settings.model_dump(), expanded=False)


def _findings(run: Entry, dataset: Entry, findings: list[Finding]) -> None:
    ways = words.counted(len(findings), "way")
    warn([f"The score may be too high: the data gives the answer away in {ways}."])
    with st.expander("What the audit found"):
        for number, finding in enumerate(findings):
            finding_card(Workspace(), dataset, finding, f"finding-{run.id}-{number}")
