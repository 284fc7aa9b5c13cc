"""Two runs on one layout, and the articles on which they disagree."""

import streamlit as st

from gdmfn.analysis.words import counted
from gdmfn.comparing.breakdowns import disagreements
from gdmfn.comparing.comparison import Comparison
from gdmfn.ui.compare.selection import arm_menu
from gdmfn.ui.graph_view import Shown, graph_view
from gdmfn.ui.subject import Subject
from gdmfn.ui.widgets import sentence
from gdmfn.workspace.catalog import Entry, Workspace

_MOST_ROWS = 2000


def side_by_side(comparison: Comparison, arms: dict[str, Entry]) -> None:
    baseline, base = comparison.baseline, comparison.base
    dataset = arms[baseline].details["dataset"]
    others = [k for k, run in arms.items() if k != baseline and run.details["dataset"] == dataset]
    with st.columns(2)[0]:
        name = arm_menu("Beside the baseline", "arm", others)
    if name is None:
        st.info("No other run here is on the baseline's dataset.")
        return
    subject = Subject(Workspace().find("dataset", dataset), arms[baseline])
    if (layout := subject.layout()) is None:
        return
    other, table = comparison.runs[name], disagreements(base, comparison.runs[name])
    first, second = ((table[side] == table["label"]).sum() for side in ("first", "second"))
    sentence(
        f"They disagree on {counted(table.height, 'article')}: “{baseline}” is right on {first:,} "
        f"of those, and “{name}” on {second:,}. Both show seed 0."
    )
    sources = [Shown(base).source(baseline), Shown(other).source(name)]
    opened = graph_view(f"beside-{subject.key}", base.dataset, sources, layout, kept=base.subjects)
    st.caption("Where they disagree, the widest gap first. Tick an article to open it.")
    chosen = st.dataframe(
        table.head(_MOST_ROWS),
        hide_index=True,
        column_order=["text", "label", "first", "second"],
        column_config={
            "text": st.column_config.TextColumn("Text", width="large"),
            "label": "Label",
            "first": baseline,
            "second": name,
        },
        on_select="rerun",
        selection_mode="single-row",
    )
    for article in [opened] if opened else table["id"].gather(chosen.selection.rows):
        link = {"dataset": dataset, "run": arms[name].id, "article": article}
        st.switch_page("pages/article.py", query_params=link)
