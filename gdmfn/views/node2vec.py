"""The paper's node2vec view (Grover and Leskovec 2016)."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset
from gdmfn.graph.walks import neighbour_counts, user_kinds, walk
from gdmfn.language.word_vectors import train_vectors
from gdmfn.progress import Progress
from gdmfn.views.base import DenseView, Unsupported, row_means

_WALK_LENGTH = 20
_WALKS_A_KIND, _FEWEST_WALKS, _MOST_WALKS = 2, 5000, 150_000
# Few walks and long strides embed as well as ten times the walks at gensim's usual rate.
_SKIP_GRAM = {"sg": 1, "vector_size": 128, "window": 3, "negative": 2, "alpha": 0.2}


class Node2vec(DenseView):
    """Users with the same articles are interchangeable in the graph, so they share one vector."""

    name = "node2vec"
    summary = "Where the article's users sit in the graph of users"
    plainly = "the circles that its posters move in"
    lacking = "no article has two users"
    depends_on = ("walk_p", "walk_q")
    version = 2
    cost = 2
    one_core = True

    def learn(self, dataset: Dataset, progress: Progress) -> Arrays:
        engagements = dataset.engagements
        users = np.flatnonzero(neighbour_counts(engagements) > 0)
        if not len(users):
            raise Unsupported(self.lacking)
        engagements = engagements[:, users]
        kinds = user_kinds(engagements)
        examples = np.unique(kinds, return_index=True)[1]
        repeats = np.clip(_WALKS_A_KIND * len(examples), _FEWEST_WALKS, _MOST_WALKS) // len(
            examples
        )
        rng = np.random.default_rng(0)
        starts, settings = rng.permutation(examples.repeat(max(repeats, 1))), self.settings
        walks = walk(engagements, starts, _WALK_LENGTH, rng, settings.walk_p, settings.walk_q)
        tokens, vectors = train_vectors(
            kinds[walks].tolist(), progress, epochs=1, min_count=1, **_SKIP_GRAM
        )
        return {
            "users": dataset.users["id"].gather(users).to_list(),
            "kinds": kinds.astype(np.int32),
            "vectors": vectors[np.argsort(tokens)],
        }

    def measure(self, state: Arrays, dataset: Dataset, progress: Progress) -> np.ndarray:
        by_kind = dataset.engagements_of(pl.Series(state["users"], dtype=pl.String))
        by_kind = sp.csr_array(
            (by_kind.data, state["kinds"][by_kind.indices], by_kind.indptr),
            shape=(len(dataset), len(state["vectors"])),
        )
        return row_means(by_kind, state["vectors"])
