"""An article's posts: how they read, the worst of them, and when they came."""

from html import escape

import numpy as np
import polars as pl
import streamlit as st

from gdmfn.analysis.answers import shares
from gdmfn.analysis.words import counted
from gdmfn.data.dataset import Dataset
from gdmfn.progress import SILENT
from gdmfn.tetrathlon.bulk import answer_all
from gdmfn.tetrathlon.questions import QUESTIONS, TASKS
from gdmfn.tetrathlon.reading import Answers
from gdmfn.ui import charts
from gdmfn.ui.answer_cards import reader
from gdmfn.ui.widgets import sentence

# More are read on request, so that the page opens at once.
_POSTS_READ_AT_ONCE = 100
_MOST_POSTS_READ = 5000
_REPLIES_QUOTED = 3


@st.fragment
def thread_view(dataset: Dataset, row: int) -> None:
    posts = dataset.posts.filter(dataset.post_articles == row)
    posts = posts.sort("delay", nulls_last=True, maintain_order=True)
    if posts.is_empty():
        sentence("The dataset has no posts about this article.", "note")
        return
    replies = posts.filter(~pl.col("is_source"), pl.col("text").is_not_null())
    left, right = st.columns(2, gap="large")
    with right:
        if len(delays := posts["delay"].drop_nulls()):
            sentence(f"When its {counted(len(delays), 'post')} came.")
            charts.show(charts.timeline(delays.to_numpy()), "Posts over time", 220)
        else:
            sentence("The posts have no times.", "note")
    if replies.is_empty():
        with left:
            sentence("The dataset holds no replies' text for this article.", "note")
        return

    count, every = replies.height, min(replies.height, _MOST_POSTS_READ)
    if count > _POSTS_READ_AT_ONCE:
        key = f"all-posts-{dataset.articles['id'][row]}"
        count = every if st.toggle(f"Read {every:,} replies", key=key) else _POSTS_READ_AT_ONCE
    texts = replies["text"].head(count).to_list()
    answers = _answers(texts)
    with left:
        which = (
            f"the first {count:,} of its {replies.height:,}" if count < replies.height else "its"
        )
        sentence(f"How {which} replies read.")
        if answers.usable.any():
            charts.show(
                charts.answer_shares({"replies": shares(answers)}), "Replies by answer", 220
            )
            sentence("Clickbait was learned from headlines: chatty posts often read as it.", "note")
        if skipped := int((~answers.usable).sum()):
            sentence(f"Left out, as wordless or seemingly not English: {skipped:,}.", "note")
    for column, task in zip(st.columns(2, gap="large"), ("toxicity", "bias"), strict=True):
        with column:
            _most(task, texts, answers)


@st.cache_resource(max_entries=64, show_spinner="Reading the replies…")
def _answers(texts: list[str]) -> Answers:
    return answer_all(reader(), texts, [""] * len(texts), None, SILENT)


def _most(task: str, texts: list[str], answers: Answers) -> None:
    answer = QUESTIONS[task].answers[0]
    st.markdown(f"**Most {answer} replies**")
    chances, given = answers.probabilities[:, TASKS.index(task), 0], answers.given(task, answer)
    rows = [row for row in np.argsort(-chances, kind="stable") if given[row]][:_REPLIES_QUOTED]
    for row in rows:
        chance = f"<b>{min(chances[row], 0.99):.0%}</b>"
        st.html(f'<p class="gdmfn-quote">{chance} {escape(texts[row])}</p>')
    if not rows:
        sentence(f"None reads as {answer}.", "note")
