"""A fixed place for every article: a disc for each community, near the discs it links to."""

import random
from dataclasses import dataclass
from threading import Lock

import igraph
import numpy as np
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset, codes
from gdmfn.graph.links import Links
from gdmfn.progress import Progress

_NEIGHBOURS = 6
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
# Lengths are such that an article takes up a circle of radius 1.
_GAP = 2.0
_MOST_DISCS_ARRANGED = 150
# igraph has one generator for the process, and visitors' pages run on threads.
_RANDOM_NUMBERS = Lock()


@dataclass(frozen=True)
class Layout:
    """`positions` is (articles, 2), within ±1. `edges` is (edges, 2), strongest first.

    `communities` numbers the discs from the largest, and is negative for the outer ring.
    """

    positions: np.ndarray
    edges: np.ndarray
    communities: np.ndarray


def lay_out(dataset: Dataset, links: Links, progress: Progress) -> Layout:
    """Depends on the links and the groups, never on labels or predictions."""
    with _RANDOM_NUMBERS:
        igraph.set_random_number_generator(random.Random(0))
        return _lay_out(dataset, links, progress)


def _lay_out(dataset: Dataset, links: Links, progress: Progress) -> Layout:
    progress.report("Finding communities")
    weights = links.strongest(_NEIGHBOURS)
    pairs = sp.triu(weights, format="coo")
    edges = np.column_stack(pairs.coords)[np.argsort(-pairs.data, kind="stable")]
    groups = codes(dataset.articles["group"])
    community = _communities(weights) if weights.nnz else groups.astype(int) - 1
    sizes = np.bincount(community)

    # Discs are for the larger communities. The rest of the articles ring them, by group.
    smallest = 3 if weights.nnz else 1
    discs = np.argsort(-sizes, kind="stable")[:_MOST_DISCS_ARRANGED]
    discs = discs[sizes[discs] >= smallest]
    positions = np.zeros((len(dataset), 2))
    if len(discs):
        membership = sp.csr_array(community[:, None] == discs, dtype=np.float64)
        centres = _place_discs(membership.T @ weights @ membership, np.sqrt(sizes[discs]))
        for index, disc in enumerate(discs):
            progress.report("Laying out the graph", index / len(discs))
            rows = np.flatnonzero(community == disc)
            positions[rows] = centres[index] + _fill_disc(weights[rows][:, rows])
    rest = np.flatnonzero(~np.isin(community, discs))
    inner = np.hypot(*positions.T).max() + 2 * _GAP if len(discs) else 0
    ring = _sunflower(len(rest), inner)
    by_angle = np.argsort(np.arctan2(*ring.T))
    positions[rest[np.lexsort((community[rest], groups[rest]))]] = ring[by_angle]
    positions -= (positions.max(axis=0) + positions.min(axis=0)) / 2
    positions /= max(np.abs(positions).max(), 1)
    disc_of = np.full(len(sizes), -1, np.int16)
    disc_of[discs] = np.arange(len(discs))
    return Layout(positions.astype(np.float32), edges.astype(np.int32), disc_of[community])


def _graph(weights: sp.sparray) -> igraph.Graph:
    pairs = sp.triu(weights, k=1, format="coo")
    scaled = pairs.data / pairs.data.mean() if pairs.nnz else pairs.data
    edges = np.column_stack(pairs.coords).tolist()
    return igraph.Graph(weights.shape[0], edges, edge_attrs={"weight": scaled.tolist()})


def _communities(weights: sp.csr_array) -> np.ndarray:
    return np.array(_graph(weights).community_leiden("modularity", "weight").membership)


def _springs(weights: sp.sparray) -> np.ndarray:
    graph = _graph(weights)
    strengths = np.sqrt(graph.es["weight"]).tolist() if graph.ecount() else None
    points = np.array(graph.layout_fruchterman_reingold(strengths, niter=200).coords)
    return points - np.median(points, axis=0)


def _sunflower(count: int, inner: float = 0) -> np.ndarray:
    """Evenly spread points, from the inside out, around a hole of radius `inner`."""
    steps = np.arange(count) + 0.5
    angles = steps * _GOLDEN_ANGLE
    return np.sqrt(inner**2 + steps)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _fill_disc(weights: sp.csr_array) -> np.ndarray:
    """Even spots, so that no dot hides another, taken in the order of a spring layout."""
    wanted, spots = _springs(weights), _sunflower(weights.shape[0])
    rings = np.floor(np.hypot(*spots.T) / 2)
    rows = np.argsort(np.hypot(*wanted.T), kind="stable")
    positions = np.empty_like(spots)
    by_ring_then_angle = np.lexsort((np.arctan2(*wanted[rows].T), rings))
    positions[rows[by_ring_then_angle]] = spots[np.lexsort((np.arctan2(*spots.T), rings))]
    return positions


def _place_discs(weights: sp.sparray, radii: np.ndarray) -> np.ndarray:
    """Largest first, each at the free spot nearest to the middle and to the discs it links to."""
    links = weights.toarray()
    extent = 2 * np.sqrt(((radii + _GAP) ** 2).sum())
    spots = _sunflower(40_000) * extent / 200
    room = np.full(len(spots), np.inf)
    centres = np.zeros((len(radii), 2))
    for disc, radius in enumerate(radii):
        pull = links[disc, :disc]
        friends = pull @ centres[:disc] / pull.sum() if pull.any() else np.zeros(2)
        free = spots[room >= min(radius + _GAP, room.max())]
        centres[disc] = free[(2 * np.hypot(*free.T) + np.hypot(*(free - friends).T)).argmin()]
        room = np.minimum(room, np.hypot(*(spots - centres[disc]).T) - radius)
    outermost = np.concatenate([centres + radii[:, None], centres - radii[:, None]])
    return centres - (outermost.max(axis=0) + outermost.min(axis=0)) / 2
