import streamlit as st

from gdmfn.tetrathlon.asking import MOST_CHARACTERS
from gdmfn.ui.answer_cards import answer_cards
from gdmfn.ui.article_panel import facts_line
from gdmfn.ui.article_search import open_row, results, search_box
from gdmfn.ui.loaded import dataset_of, run_of
from gdmfn.ui.push_view import push_view
from gdmfn.ui.text_box import typed_text
from gdmfn.ui.thread_view import thread_view
from gdmfn.ui.widgets import choose, invented_badge, sentence
from gdmfn.workspace.catalog import Workspace

st.title("Article", anchor=False)
workspace = Workspace()

menu, words = st.columns([1, 2])
with menu:
    entry = choose("dataset", workspace.entries("dataset"))
row = None
if entry:
    dataset = dataset_of(entry)
    with words:
        query = search_box(entry.id)
    row = open_row(dataset)
    with st.container():
        if query or row is None:
            results(dataset, dataset.search(query))

if entry is None or row is None:
    sentence("Open an article above, or paste any text, to see how it reads and why.")
    if pasted := typed_text("pasted", "", expanded=True):
        answer_cards(pasted)
    st.stop()

article, original = dataset.articles.row(row, named=True), dataset.texts[row] or ""
invented_badge(entry)
sentence(article["title"] or original[:280] or "An article without text", "headline")
sentence(facts_line(article), "note")
answers = st.container()
edited = typed_text(f"{entry.id}-{article['id']}", original)
with answers:
    if edited is not None:
        st.info("These answers are for your edited text. The rest of the page is the original's.")
        answer_cards(edited, edited.partition("\n")[0] if article["title"] else None)
    elif len(original) > MOST_CHARACTERS:
        st.info(f"This page reads up to {MOST_CHARACTERS:,} characters. Paste a part of it below.")
    else:
        answer_cards(original, article["title"])

st.subheader("The posts about it", anchor=False)
thread_view(dataset, row)

st.subheader("The prediction", anchor=False)
with st.columns([1, 2])[0]:
    run = choose("run", workspace.runs_of(entry))
if run:
    push_view(run_of(run, entry), run, row)
    link = {"run": run.id, "article": article["id"]}
    st.page_link(
        "pages/graph.py", label="Find it on the graph", query_params=link, icon=":material/hub:"
    )
else:
    sentence("No model has been trained on this dataset yet.", "note")
    st.page_link("pages/train.py", label="Train one", query_params={"dataset": entry.id})
