import streamlit as st

from gdmfn.analysis.words import lead_sentence
from gdmfn.data.pasted import title_and_text
from gdmfn.tetrathlon.asking import MOST_CHARACTERS
from gdmfn.training.prediction import rescore
from gdmfn.ui.answer_cards import answer_cards
from gdmfn.ui.article_panel import article_links, facts_line
from gdmfn.ui.article_search import open_row, results, search_box
from gdmfn.ui.push_view import push_view
from gdmfn.ui.reason_view import reason_view
from gdmfn.ui.subject import choose_subject
from gdmfn.ui.take_away import report_button
from gdmfn.ui.text_box import typed_text
from gdmfn.ui.thread_view import thread_view
from gdmfn.ui.verdict_box import verdict_box
from gdmfn.ui.widgets import errors_shown, invented_badge, sentence, warn

st.title("Article", anchor=False)

datasets, runs, words = st.columns([1, 1, 2])
row = None
if subject := choose_subject(datasets, runs):
    dataset = subject.dataset
    with words:
        query = search_box(subject.entry.id)
    row = open_row(dataset)
    with st.container():
        if query or row is None:
            results(dataset, dataset.search(query))

if subject is None or row is None:
    sentence("Open an article above, or paste any text, to see how it reads and why.")
    if pasted := typed_text("pasted", "", expanded=True):
        answer_cards(pasted)
    st.stop()

entry, run = subject.entry, subject.run
article, original = dataset.articles.row(row, named=True), dataset.texts[row] or ""
invented_badge(entry)
sentence(article["title"] or original[:280] or "An article without text", "headline")
sentence(facts_line(article), "note")
article_links(subject, row, here="article")
answers = st.container()
edited = typed_text(f"{entry.id}-{article['id']}", original)
with answers, errors_shown():
    if edited is not None:
        st.info("This part is about your edited text. The rest of the page is the original's.")
        title, text = title_and_text(edited) if article["title"] else (None, edited)
        answer_cards(edited, title)
        if run:
            sentence(f"As it was: {lead_sentence(run, row)}")
            sentence(
                f"As edited: {lead_sentence(run, row, rescore(run, row, title, text))}", "call"
            )
    elif len(original) > MOST_CHARACTERS:
        st.info(f"This page reads up to {MOST_CHARACTERS:,} characters. Paste a part of it below.")
    else:
        answer_cards(original, article["title"])

st.subheader("The prediction", anchor=False)
if run:
    warn(run.summary.scoring_notes)
    reason_view(run, subject.key, row)
    push_view(run, row)
else:
    sentence("No model has been trained on this dataset yet.", "note")
    st.page_link("pages/train.py", label="Train one", query_params={"dataset": entry.id})

st.subheader("The posts about it", anchor=False)
thread_view(dataset, row)

st.subheader("Check it and pass it on", anchor=False)
verdict_box(subject, row)
report_button(subject, [row], "Report on this article")
