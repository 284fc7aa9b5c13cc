"""A graph small enough to work the mean-field equation on paper."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp
import torch

from gdmfn.data.assemble import assemble
from gdmfn.graph.links import Links
from gdmfn.lab.generated import CLASSES
from gdmfn.lab.specimen import Specimen
from gdmfn.settings import GraphChoice, Smoothing
from gdmfn.training.smoothing import Smoother

NODES = "ABCDEFGH"
_LEAST_BELIEF = 1e-4


def weights_of(links: str) -> np.ndarray:
    """`A`, from a text such as `AB4-AC2`: two articles, and how many users they share."""
    weights = np.zeros((len(NODES),) * 2, np.float32)
    for link in filter(None, links.split("-")):
        one, other = NODES.index(link[0]), NODES.index(link[1])
        weights[one, other] = weights[other, one] = int(link[2:]) * (one != other)
    return weights


def with_link(links: str, one: str, other: str, weight: int) -> str:
    weights = np.triu(weights_of(f"{links}-{one}{other}{weight}"))
    return "-".join(f"{NODES[i]}{NODES[j]}{weights[i, j]:.0f}" for i, j in np.argwhere(weights))


def small_specimen(links: str, percents: tuple[int, ...]) -> Specimen:
    """`percents` is each article's belief that it is a hoax. No label is known or scored."""
    chances = (np.array(percents) / 100).clip(_LEAST_BELIEF, 1 - _LEAST_BELIEF)
    logits = torch.from_numpy(np.log(np.column_stack([chances, 1 - chances]))).float()
    # The labels only name the classes.
    articles = pl.DataFrame(
        {"id": [*NODES], "text": [*NODES], "label": CLASSES * (len(NODES) // 2)}
    )
    return Specimen(
        assemble(articles),
        Smoother(Links(GraphChoice(kind="text"), sp.csr_array(weights_of(links)))),
        logits[:, None],
        np.zeros((1, len(NODES)), bool),
        np.full(len(NODES), -1),
    )


@dataclass(frozen=True)
class Working:
    """One article's step to one layer. The last dimension of each array is the classes.

    Attributes:
        weights, heard, costs: for each of the `neighbours`: `A`, its `Q`, and `A · Q · M`.
        own: `ln Q` of the layer before, or of layer 0 under the anchored rule.
    """

    neighbours: list[str]
    weights: np.ndarray
    heard: np.ndarray
    costs: np.ndarray
    own: np.ndarray
    coupling: float

    @property
    def total(self) -> np.ndarray:
        return self.own - self.coupling * self.costs.sum(0)

    @property
    def belief(self) -> np.ndarray:
        return torch.from_numpy(self.total).softmax(0).numpy()


def work_out(specimen: Specimen, smoothing: Smoothing, node: str, layer: int) -> Working:
    """The terms of the step to `layer`, which is 1 or more."""
    row = NODES.index(node)
    earlier = smoothing.model_copy(update={"layers": layer - 1})
    states = [state[:, 0].double().numpy() for state in specimen.states(earlier)]
    edges = specimen.smoother.graph(smoothing).block(np.array([row]), np.arange(len(NODES)))
    weights = edges.toarray()[0]
    others = np.flatnonzero(weights)
    heard = np.exp(states[-1][others])
    compatibility = np.array(smoothing.compatibility or 1 - np.eye(len(CLASSES)))
    return Working(
        [NODES[other] for other in others],
        weights[others],
        heard,
        weights[others, None] * heard @ compatibility,
        states[-1 if smoothing.rule == "paper" else 0][row],
        smoothing.coupling,
    )
