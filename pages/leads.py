import streamlit as st

from gdmfn.data.joining import subset
from gdmfn.ui.article_panel import article_text
from gdmfn.ui.article_search import event_filter, open_row, search_box
from gdmfn.ui.label_tools import look_out_menu
from gdmfn.ui.reason_view import reason_view
from gdmfn.ui.subject import choose_subject
from gdmfn.ui.take_away import report_button, table_buttons
from gdmfn.ui.verdict_box import next_to_check, verdict_box
from gdmfn.ui.visitors import is_read_only
from gdmfn.ui.widgets import empty_state, errors_shown, invented_badge, select, sentence
from gdmfn.ui.worklist_view import choices, filtered, ranking_sentences, worklist_table
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import save_dataset
from gdmfn.workspace.verdicts import Verdicts

_REPORTED_UNLESS_TICKED = 10

st.title("Leads", anchor=False)
workspace = Workspace()

datasets, runs, events, words, only = st.columns(5)
if (subject := choose_subject(datasets, runs)) is None:
    empty_state("There are no articles to check yet.", "data", "Add a dataset")
dataset, entry = subject.dataset, subject.entry
with events:
    kept = event_filter(dataset, entry.id)
with words:
    kept &= dataset.search(search_box(entry.id))
table = filtered(subject, kept, only.selectbox("Show", choices(subject)))
with st.container():
    invented_badge(entry)
    if subject.run and not entry.details["look_out_for"] and not is_read_only():
        look_out_menu(workspace, entry)
    ranking_sentences(subject)
ticked = worklist_table(subject, table)
with st.container(horizontal=True, vertical_alignment="center"):
    next_to_check(subject, "Suggest one to check next")
    table_buttons("leads", lambda: table.drop("row"))
    on_graph = subject.link() | {"only": "leads"}
    st.page_link(
        "pages/graph.py",
        label="The top leads on the graph",
        icon=":material/hub:",
        query_params=on_graph,
    )

with st.container():
    if (row := open_row(dataset)) is not None:
        with st.container(border=True, key="article"):
            about, why = st.columns(2, gap="large")
            with about:
                article_text(subject, row, here="leads")
            verdict_box(subject, row)
            with why:
                if run := subject.run:
                    reason_view(run, subject.key, row)

st.subheader("Take it away", anchor=False)
if ticked:
    report_button(
        subject, ticked, "Report on those ticked" if ticked[1:] else "Report on the ticked one"
    )
elif row is not None:
    report_button(subject, [row], "Report on this article")
elif top := table["row"].head(_REPORTED_UNLESS_TICKED).to_list():
    report_button(subject, top, f"Report on the first {len(top)}")
sentence("A report is one file that opens offline, with the model's measured accuracy.", "note")
if subject.verdicts().height:
    verdicts = Verdicts(workspace)
    with st.container(horizontal=True), errors_shown():
        table_buttons("verdicts", lambda: verdicts.table(dataset))
        if st.button("Make them the labels of a new dataset"):
            scored = subject.run if subject.run and subject.run.summary.scoring else None
            checked = verdicts.as_labels(subset(dataset, scored.subjects) if scored else dataset)
            made = save_dataset(workspace, checked, f"{entry.name} checked", rename=True)
            select("dataset", made.id)
            st.switch_page("pages/data.py", query_params={"dataset": made.id})
