"""The paper's word2vec view, with pretrained vectors or ones trained on the dataset."""

from pathlib import Path

import numpy as np
import polars as pl

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset, positions
from gdmfn.language.tokens import content_words, onto_vocabulary
from gdmfn.language.word_vectors import read_vectors, train_vectors, vectors_version
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView, Unsupported, row_means
from gdmfn.views.tfidf import thread_counts, thread_texts

_MOST_TEXTS = 300_000
_KEPT_FOR_NEW_ARTICLES = 30_000
_SKIP_GRAM = {"sg": 1, "window": 8, "negative": 2, "alpha": 0.08}


class Word2vec(DenseView):
    name = "word2vec"
    summary = "The mean word vector of the article and its posts"
    plainly = "the subject of it and of any replies"
    lacking = "no word occurs twice"
    version = 2
    cost = 5
    one_core = True

    def cache_key(self, dataset: Dataset) -> str:
        return vectors_version(Path(self.settings.vectors)) if self.settings.vectors else ""

    def learn(self, dataset: Dataset, progress: Progress) -> Arrays:
        if self.settings.vectors:
            progress.report("Reading word vectors")
            listed, vectors = read_vectors(Path(self.settings.vectors))
            used = positions(listed, thread_counts(dataset)[1]) >= 0
            if not used.any():
                raise Unsupported("the vectors file has none of the articles' words")
            kept = used | (np.arange(len(listed)) < _KEPT_FOR_NEW_ARTICLES)
            return {"words": listed.filter(kept).to_list(), "vectors": vectors[kept]}
        texts = thread_texts(dataset)[0].drop_nulls()
        sample = texts.gather(np.random.default_rng(0).permutation(len(texts))[:_MOST_TEXTS])
        sentences = sample.to_frame().select(content_words(pl.first())).to_series()
        if not sentences.explode().drop_nulls().is_duplicated().any():
            raise Unsupported(self.lacking)
        words, vectors = train_vectors(
            sentences.to_list(),
            progress,
            min_count=2,
            max_final_vocab=100_000,
            epochs=3,
            **_SKIP_GRAM,
        )
        return {"words": words, "vectors": vectors}

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        return row_means(onto_vocabulary(*thread_counts(dataset), state["words"]), state["vectors"])
