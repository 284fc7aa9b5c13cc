"""RoBERT's inputs (Kumar et al. 2022): the title, the body's sentences, and how they overlap."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.language.identify import ENGLISH, main_language
from gdmfn.language.pretrained import BERT_ENGLISH, BERT_MULTILINGUAL
from gdmfn.language.sentences import sentences
from gdmfn.language.tokens import content_words, count_terms
from gdmfn.language.weighting import learn_weighting, weighted
from gdmfn.progress import Progress
from gdmfn.views.base import Features, Unsupported, View, learn_scaling, standardised
from gdmfn.views.encoding import encoded

MOST_SENTENCES = 32
_TOPICS = 50
_TERMS = 20_000


class Robert(View):
    """`items` are the sentences in order. `values` is the title's vector `h`, and then `f`."""

    name = "robert"
    summary = "RoBERT: a BiLSTM over BERT's sentences, set against the title (one download)"
    plainly = "its headline and sentences"
    needs = "text"
    depends_on = ("robert_encoder", "robert_features")
    items = "sentences"
    cost = 100

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        if dataset.texts.drop_nulls().is_empty():
            raise Unsupported("no article has any text")
        english = main_language(dataset.texts) == ENGLISH
        suited = BERT_ENGLISH if english else BERT_MULTILINGUAL
        state: Arrays = {"model": [self.settings.robert_encoder or suited]}
        if self.settings.robert_features:
            state |= _learn_topics(dataset)
        titles, items, owners = self._encode(state, dataset, progress)
        # Titles and sentences are compared, so they share one scale.
        state["vectors"] = learn_scaling(np.vstack([titles, items]))
        overlap = self._overlap(state, dataset)
        state["overlap"] = learn_scaling(overlap)
        return state, _features(state, titles, items, owners, overlap)

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        vectors = self._encode(state, dataset, progress)
        return _features(state, *vectors, self._overlap(state, dataset))

    def _encode(
        self, state: Arrays, dataset: Dataset, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, sp.csr_array]:
        titles = dataset.articles["title"].fill_null("")
        bodies = [
            [one.strip() for one in sentences(text or "") if one.strip()][:MOST_SENTENCES]
            for text in dataset.articles["text"]
        ]
        texts = [*titles, *(one for body in bodies for one in body)]
        vectors = encoded(self, "robert_encoder", state, texts, progress)
        ends = np.cumsum([0, *map(len, bodies)])
        owners = sp.csr_array(
            (np.ones(ends[-1]), np.arange(ends[-1]), ends), (len(bodies), ends[-1])
        )
        of_titles = np.where((titles != "").to_numpy()[:, None], vectors[: len(titles)], np.nan)
        return of_titles, vectors[len(titles) :], owners

    def _overlap(self, state: Arrays, dataset: Dataset) -> np.ndarray:
        """`f`: shared runs of one, two and three words, the TF-IDF cosine and the SVD cosine."""
        if not self.settings.robert_features:
            return np.zeros((len(dataset), 0))
        words = dataset.articles.select(content_words(pl.col("title", "text").fill_null("")))
        shared = [[_shared_runs(a, b, length) for length in (1, 2, 3)] for a, b in words.rows()]
        title, body = (
            weighted(state, *count_terms(dataset.articles[part], content_words))
            for part in ("title", "text")
        )
        a, b = title @ state["topics"], body @ state["topics"]
        lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
        cosines = (title * body).sum(axis=1), (a * b).sum(axis=1) / lengths.clip(1e-9)
        return np.column_stack([shared, *cosines])


def _learn_topics(dataset: Dataset) -> Arrays:
    """One vocabulary and one SVD for titles and bodies, or their cosine would mean nothing."""
    from sklearn.utils.extmath import randomized_svd

    counts, terms = count_terms(pl.concat(dataset.articles.select("title", "text")), content_words)
    state = learn_weighting(counts, terms, _TERMS, fewest_articles=1)
    if not state["terms"]:
        raise Unsupported("no article has any words")
    matrix = weighted(state, counts, terms)
    topics = randomized_svd(matrix, min(_TOPICS, *matrix.shape), random_state=0)[2]
    return state | {"topics": topics.T.astype(np.float32)}


def _shared_runs(title: list[str], body: list[str], length: int) -> int:
    def runs(words: list[str]) -> Iterable[tuple[str, ...]]:
        return zip(*(words[start:] for start in range(length)), strict=False)

    return len(set(runs(title)).intersection(runs(body)))


def _features(
    state: Arrays, titles: np.ndarray, items: np.ndarray, owners: sp.csr_array, overlap: np.ndarray
) -> Features:
    values = [standardised(state["vectors"], titles), standardised(state["overlap"], overlap)]
    present = ~np.isnan(titles[:, 0]) | (np.diff(owners.indptr) > 0)
    return Features(np.hstack(values), present, standardised(state["vectors"], items), owners)
