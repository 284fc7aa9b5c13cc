import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.analysis.reasons import reason_sentences, reasons, without_word
from gdmfn.data.assemble import assemble
from gdmfn.training.prediction import rescore
from tests.invented import QUICK


def fall_without(run, row, found, words):
    title, text = run.dataset.articles["title", "text"].row(row)
    for word in words:
        title, text = without_word(title, word), without_word(text, word)
    before, after = (one.layers[-1, row] for one in (run.beliefs, rescore(run, row, title, text)))
    return before[found.pushes.winner] - after[found.pushes.winner]


def test_removing_the_named_words_moves_the_prediction_more_than_removing_random_ones(demo):
    run, rng = gdmfn.train(demo, views="words,tfidf,users", **QUICK), np.random.default_rng(0)
    named, random = [], []
    for row in range(0, len(demo), 24):
        found = reasons(run, row)
        words = [word for word, effect in found.words.items() if effect > 0][:3]
        others = rng.choice([w for w in demo.texts[row].split() if w.isalpha()], len(words), False)
        named.append(fall_without(run, row, found, words))
        random.append(fall_without(run, row, found, others))
    assert np.mean(named) > 3 * abs(np.mean(random))


def test_the_view_that_decides_is_named_first(demo):
    silent = assemble(
        demo.articles.with_columns(title=None, text="the same " + pl.col("id")), demo.posts
    )
    run = gdmfn.train(silent, views="words,users", layers=0, **QUICK)
    row = int(run.beliefs.probabilities.max(1).argmax())
    first, *_, last = reason_sentences(run, reasons(run, row))
    assert ": who posted about it" in first and last == "Other articles played no part."


def test_a_long_text_is_screened_without_its_transformer(demo, tiny_model):
    long = demo.articles.with_columns(pl.col("text") + " " + " ".join(f"w{n}x" for n in range(40)))
    run = gdmfn.train(assemble(long), views="words,sentence", encoder=tiny_model, **QUICK)
    named = reasons(run, 0).words
    assert named and next(iter(named)) in demo.texts[0].lower()


@pytest.mark.parametrize(
    ("text", "word", "left"),
    [("Cat catalogue, CAT.", "cat", " catalogue, ."), ("这是谣言吗", "谣言", "这是吗")],
)
def test_only_whole_words_are_removed(text, word, left):
    assert without_word(text, word) == left
