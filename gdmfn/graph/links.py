"""What links a dataset's articles: shared users, a shared source, or similar text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset, positions
from gdmfn.errors import UserError
from gdmfn.graph.edges import linking_columns, nearest, shared_at_least, strongest_edges
from gdmfn.language.tokens import content_words, count_terms
from gdmfn.language.weighting import learn_weighting, weighted
from gdmfn.settings import GraphChoice, Settings

# With fewer articles than this linked by users, the graph would be nearly all loose dots.
_LEAST_LINKED_BY_USERS = 0.25
_TELLING_WORDS = 30
_SIMILAR_ARTICLES = 8
_LEAST_SIMILARITY = 0.15


@dataclass(frozen=True, eq=False)
class Links:
    """`matrix` is articles × users or × sources; for `text`, the similarities themselves."""

    choice: GraphChoice
    matrix: sp.csr_array

    @classmethod
    def of(cls, dataset: Dataset, choice: GraphChoice) -> "Links":
        build = {"users": lambda data: data.engagements, "source": _sources, "text": _similarities}
        return cls(choice, build[choice.kind](dataset))

    def listed(self, damp_prolific: bool = False) -> sp.csr_array | None:
        """`A` itself, or None where it is `matrix · matrixᵀ` and need not be built."""
        if self.choice.kind == "text":
            return self.matrix
        if self.choice.min_shared_users > 1:
            return shared_at_least(self.matrix, self.choice.min_shared_users, damp_prolific)
        return None

    @cached_property
    def _listed(self) -> sp.csr_array | None:
        return self.listed()

    @cached_property
    def connected(self) -> np.ndarray:
        """Which articles have a neighbour."""
        return self.degrees > 0

    @cached_property
    def degrees(self) -> np.ndarray:
        """Each article's total edge weight."""
        if self._listed is None:
            return self.matrix @ (self.matrix.sum(axis=0, dtype=float) - 1)
        return self._listed.sum(axis=1)

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Those rows of `A`, dense."""
        listed = self._listed
        block = (
            (self.matrix @ self.matrix[rows].T).T if listed is None else listed[rows]
        ).toarray()
        block[np.arange(len(rows)), rows] = 0
        return block

    def pair_weights(self, pairs: np.ndarray) -> np.ndarray:
        """The entries of `A` at (pairs, 2)."""
        if self._listed is None or not len(pairs):
            return (self.matrix[pairs[:, 0]] * self.matrix[pairs[:, 1]]).sum(axis=1)
        return self._listed[pairs[:, 0], pairs[:, 1]]

    def neighbours(self, row: int) -> np.ndarray:
        """Strongest first."""
        weights = self.weights(np.array([row]))[0]
        return np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]

    def strongest(self, each: int) -> sp.csr_array:
        """The few edges that are worth drawing."""
        if self.choice.kind == "source":
            return _stars(self.matrix)
        if self._listed is None:
            return strongest_edges(self.matrix, each)
        return self._listed


def choose_links(dataset: Dataset, settings: Settings) -> Links:
    """What the settings ask for. Otherwise shared users, or similar text if there are too few."""
    kind, fewest = settings.graph, settings.min_shared_users
    links = Links.of(dataset, GraphChoice(kind=kind or "users", min_shared_users=fewest))
    if kind == "source" and not links.connected.any():
        raise UserError(
            "No two articles have the same 'source', or a 'url' on the same site, so that cannot "
            "link them. Add such a column, or use graph=text."
        )
    if kind or fewest > 1 or likely_graph(links.connected.mean()).kind == "users":
        return links
    by_text = Links.of(dataset, GraphChoice(kind="text"))
    return by_text if by_text.connected.sum() > links.connected.sum() else links


def likely_graph(linked_by_users: float) -> GraphChoice:
    """The graph to show of a dataset in which users link this share of the articles."""
    return GraphChoice(kind="users" if linked_by_users >= _LEAST_LINKED_BY_USERS else "text")


def source_names(dataset: Dataset) -> pl.Series:
    """Each article's source, or else the site of its address."""
    name = pl.coalesce("source", pl.col("url").str.extract(r"^(?:\w+://)?([^/?#]+)"))
    plain = name.str.to_lowercase().str.replace_all(r"^(\w+://)?(www\.)?|/$", "")
    return dataset.articles.select(source=plain).to_series()


def _sources(dataset: Dataset) -> sp.csr_array:
    names = source_names(dataset)
    distinct = names.drop_nulls().unique().sort()
    columns = positions(names, distinct)
    rows = np.flatnonzero(columns >= 0)
    entries = np.ones(len(rows), np.float32), (rows, columns[rows])
    return sp.csr_array(entries, shape=(len(dataset), len(distinct)))


def _similarities(dataset: Dataset) -> sp.csr_array:
    """Cosines of each article's most telling words. Common ones would make every pair a match."""
    counts, terms = count_terms(dataset.texts, content_words)
    words, _ = linking_columns(weighted(learn_weighting(counts, terms, len(terms)), counts, terms))
    rows = np.repeat(np.arange(len(dataset)), np.diff(words.indptr))
    order = np.lexsort((-words.data, rows))
    words.data[order[np.arange(len(order)) - words.indptr[rows] >= _TELLING_WORDS]] = 0
    words.eliminate_zeros()
    lengths = np.sqrt(words.power(2).sum(axis=1)).clip(1e-9)
    return nearest(sp.csr_array(words / lengths[:, None]), _SIMILAR_ARTICLES, _LEAST_SIMILARITY)


def _stars(sources: sp.csr_array) -> sp.csr_array:
    """A source's articles are all alike in the graph, so a star round its first stands for it."""
    rows, columns = sources.nonzero()
    _, first, source = np.unique(columns, return_index=True, return_inverse=True)
    hubs = rows[first][source]
    entries = np.ones((rows != hubs).sum()), (rows[rows != hubs], hubs[rows != hubs])
    spokes = sp.csr_array(entries, shape=(sources.shape[0],) * 2)
    return spokes + spokes.T
