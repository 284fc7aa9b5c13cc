"""The worklist as a table whose rows open their article."""

import numpy as np
import polars as pl
import streamlit as st

from gdmfn.analysis.leads import feed_sentence
from gdmfn.analysis.words import counted, scoring_sentences, warning_sentences
from gdmfn.ui.article_search import open_article
from gdmfn.ui.subject import Subject
from gdmfn.ui.widgets import sentence, warn

_MOST_ROWS = 500


def ranking_sentences(subject: Subject) -> None:
    run, wanted = subject.run, subject.entry.details["look_out_for"]
    warn(run.summary.scoring_notes if run else [])
    if not run or not wanted:
        missing = "no class to look out for" if run else "no model"
        sentence(
            f"With {missing}, articles are ranked by their reach and by how often their wording "
            "is repeated. That says nothing of whether they are true."
        )
        return
    in_a_feed = feed_sentence(run, wanted)
    if not run.summary.figures_apply:
        in_a_feed = f"For articles like those that it was tested on: {in_a_feed}"
    sentence(f"Ranked by the chance of “{wanted}” and by reach. {in_a_feed}")
    notes = scoring_sentences(run) if run.summary.scoring else warning_sentences(run.summary)
    if notes:
        sentence(" ".join(notes), "note")


def filtered(subject: Subject, kept: np.ndarray, which: str) -> pl.DataFrame:
    """The worklist with its ranks and verdicts. `which` is one of `choices`."""
    table = subject.worklist.with_row_index("rank", 1)
    table = table.join(subject.verdicts().drop("time"), "row", "left", maintain_order="left")
    return table.filter(kept[table["row"]], choices(subject)[which])


def choices(subject: Subject) -> dict[str, pl.Expr]:
    wanted, checked = subject.entry.details["look_out_for"], pl.col("verdict").is_not_null()
    found = {"All": pl.lit(True), "Not checked": ~checked, "Checked": checked}
    if subject.run_entry and wanted:
        found["Leads only"] = (pl.col("prediction") == wanted) & ~pl.col("unsure")
    return found | ({"Unsure": pl.col("unsure")} if subject.run_entry else {})


def worklist_table(subject: Subject, table: pl.DataFrame) -> list[int]:
    """Returns the dataset's rows that are ticked. The latest to be ticked is opened."""
    shown = table.head(_MOST_ROWS)
    if subject.run_entry:
        called = pl.when("unsure").then(pl.lit("unsure")).otherwise("prediction")
        shown = shown.with_columns(prediction=called)
    # Ticks are by place, so they must go when other articles take those places.
    key = f"worklist-{subject.key}-{hash(tuple(shown['row']))}"

    def open_latest() -> None:
        ticked, before = (
            st.session_state[key].selection.rows,
            st.session_state.get(f"{key}-was", []),
        )
        st.session_state[f"{key}-was"] = ticked
        if new := [place for place in ticked if place not in before]:
            open_article(shown["id"][new[0]])

    config = st.column_config
    columns = {
        "rank": config.NumberColumn("#", width=45),
        "article": config.TextColumn("Article", width=480),
        "chance": config.ProgressColumn("Chance", format="%.0f%%", min_value=0, max_value=100),
        "prediction": config.TextColumn("Model's call"),
        "reach": config.NumberColumn("Reach", format="localized", help="Shares, or else posts"),
        "copies": config.NumberColumn("Copies", help="Articles that open with the same words"),
        "verdict": config.TextColumn("Your verdict"),
        "link": config.LinkColumn("Original", display_text="Open"),
    }
    if "chance" in shown:
        shown = shown.with_columns(pl.col("chance").clip(0.01, 0.99) * 100)
    filled = [name for name in columns if name in shown and shown[name].is_not_null().any()]
    picked = st.dataframe(
        shown.select(filled),
        hide_index=True,
        height=330,
        column_config=columns,
        placeholder="",
        key=key,
        on_select=open_latest,
    )
    some = f"; the first {_MOST_ROWS} are shown" * (table.height > _MOST_ROWS)
    st.caption(
        f"{counted(table.height, 'article')}{some}. Tick one to open it, or several to report."
    )
    return shown["row"].gather(picked.selection.rows).to_list()
