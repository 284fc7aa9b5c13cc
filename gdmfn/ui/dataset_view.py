"""What a stored dataset holds."""

from typing import Any

import polars as pl
import streamlit as st

from gdmfn.analysis.words import counted
from gdmfn.data.account import column_sentences, row_totals
from gdmfn.graph.links import likely_graph
from gdmfn.ui import charts
from gdmfn.ui.loaded import dataset_of, once_per_entry
from gdmfn.ui.widgets import sentence
from gdmfn.workspace.catalog import Entry

_MOST_ROWS = 2000


def overview(entry: Entry) -> None:
    details = entry.details
    numbers, balance = st.columns(2, gap="large")
    with numbers:
        with st.container(horizontal=True, gap="medium"):
            for table in ("articles", "posts", "users"):
                st.metric(table.capitalize(), f"{details[table]:,}", width="content")
        sentence(_connection_sentence(entry))
        if unlabelled := details["articles"] - sum(details["labels"].values()):
            sentence(f"Without a label: {counted(unlabelled, 'article')}.", "note")
    if labels := details["labels"]:
        with balance:
            height = 50 + 36 * min(len(labels), 12)
            charts.show(charts.class_balance(labels), "Articles in each class", height)
    _import_report(entry)


def _import_report(entry: Entry) -> None:
    details = entry.details
    if not any(details[part] for part in ("row_counts", "columns_read", "notes")):
        return
    with st.expander("Import report", expanded=bool(details["notes"])):
        for total in row_totals(details["row_counts"]):
            sentence(total)
        for note in (*column_sentences(details["columns_read"]), *details["notes"]):
            sentence(note, "note")


def _connection_sentence(entry: Entry) -> str:
    details = entry.details
    if not details["users"]:
        return (
            "This dataset names no users, so its graph will link articles with similar text. To "
            "link those that the same people shared, import it with a table of posts."
        )
    if likely_graph(details["connected"] / details["articles"]).kind == "text":
        return "Few articles or none share a user, so the graph will link those with similar text."
    return (
        f"Shared users connect {details['connected']:,} of the {details['articles']:,} articles "
        f"({details['connected'] / details['articles']:.0%}) in the graph."
    )


def article_table(entry: Entry) -> None:
    st.subheader("The articles", anchor=False)
    query = st.text_input("Search the articles", placeholder="Words or an id")
    found = _rows(entry).filter(dataset_of(entry).search(query))
    shown = f"; the first {_MOST_ROWS:,} are shown" if found.height > _MOST_ROWS else ""
    st.caption(f"{counted(found.height, 'article')}{shown}. Tick one to open it.")
    config = st.column_config
    columns: dict[str, Any] = {name: name.capitalize() for name in found.columns}
    columns |= {
        name: config.TextColumn(name.capitalize(), width="large") for name in ("title", "text")
    }
    columns |= {
        "group": "Event",
        "published": config.DatetimeColumn("Published", format="D MMM YYYY"),
    }
    table = st.dataframe(
        found.head(_MOST_ROWS),
        hide_index=True,
        column_config=columns,
        on_select="rerun",
        selection_mode="single-row",
    )
    for row in table.selection.rows:
        link = {"dataset": entry.id, "article": found["id"][row]}
        st.switch_page("pages/article.py", query_params=link)


@once_per_entry
def _rows(entry: Entry) -> pl.DataFrame:
    dataset = dataset_of(entry)
    posts = dataset.posts.group_by(id="article_id").len("posts")
    table = dataset.articles.join(posts, "id", "left", maintain_order="left").select(
        pl.col("title", "text").str.head(500),
        "label",
        "group",
        "posts",
        "shares",
        "published",
        "source",
        "id",
    )
    return table.select(column.name for column in table if column.null_count() < table.height)
