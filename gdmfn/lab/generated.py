"""A generated graph and a simulated classifier, to smooth without any data or training."""

from dataclasses import replace

import numpy as np
import polars as pl
import torch
from pydantic import BaseModel, ConfigDict, Field

from gdmfn.data.assemble import assemble
from gdmfn.data.dataset import Dataset
from gdmfn.data.dealing import DEFAULT_FOLDS
from gdmfn.graph.layout import Layout, lay_out
from gdmfn.graph.links import Links
from gdmfn.lab.specimen import Specimen
from gdmfn.progress import SILENT
from gdmfn.settings import GraphChoice
from gdmfn.training.smoothing import Smoother

CLASSES = ("hoax", "reliable")
_CIRCLES, _LINKS_AN_ARTICLE, _OWN_CIRCLE = 3, 6, 0.95
_RELIABLE_SHARES_A_HOAX = 3


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    size: int = Field(default=400, ge=20, le=3000, description="How many articles.")
    homophily: float = Field(
        default=0.74, ge=0, le=1, description="The chance that a link joins two of a kind."
    )
    balance: float = Field(default=0.3, ge=0.1, le=0.9, description="The share of hoaxes.")
    hubs: int = Field(
        default=0,
        ge=0,
        le=_CIRCLES,
        description="Accounts that each share one circle of hoaxes, and many reliable articles.",
    )
    noise: float = Field(
        default=1.0, ge=0, le=4, description="How misleading an article's own text is."
    )
    seed: int = Field(default=0, ge=0, le=999, description="Another number draws another graph.")


def generate(recipe: Recipe) -> tuple[Specimen, Layout]:
    """Each class has three circles, and an ordinary user shares two articles of one circle."""
    rng, size = np.random.default_rng(recipe.seed), recipe.size
    rows = np.arange(size)
    targets, circle = (rows >= round(recipe.balance * size)).astype(int), rows % _CIRCLES
    evidence = 2 * targets - 1 + recipe.noise * rng.standard_normal(size)

    ends = rows.repeat(_LINKS_AN_ARTICLE)
    kinds = np.where(rng.random(len(ends)) < recipe.homophily, targets[ends], 1 - targets[ends])
    circles = np.where(rng.random(len(ends)) < _OWN_CIRCLE, circle[ends], -1)
    partners = ends.copy()
    for kind, home in np.unique(np.column_stack([kinds, circles]), axis=0):
        pool = targets == kind
        pool = near if (near := pool & (circle == home)).any() else pool
        wanting = (kinds == kind) & (circles == home)
        partners[wanting] = rng.choice(rows[pool], wanting.sum())
    shares = [*np.column_stack([ends, partners])]

    # Laid out before the hubs come, so that a hub changes the colours and not the picture.
    ordinary = _dataset(targets, shares)
    layout = lay_out(ordinary, Links.of(ordinary, GraphChoice()), SILENT)
    for hub in range(recipe.hubs):
        hoaxes = hub_circle(targets, hub)
        reliable = rng.permutation(rows[targets == 1])[: _RELIABLE_SHARES_A_HOAX * len(hoaxes)]
        shares.append(np.concatenate([hoaxes, reliable]))
        drawn = np.column_stack([np.resize(hoaxes, len(reliable)), reliable])
        layout = replace(layout, edges=np.vstack([drawn, layout.edges]))
    dataset = _dataset(targets, shares) if recipe.hubs else ordinary

    # Bayes' rule, so that layer 0 is exactly as sure as it has a right to be.
    odds = 2 * evidence / max(recipe.noise, 0.05) ** 2 + np.log(1 / recipe.balance - 1)
    logits = torch.from_numpy(np.column_stack([0 * odds, odds])).float()
    fold = rng.permutation(size) % DEFAULT_FOLDS
    specimen = Specimen(
        dataset,
        Smoother(Links.of(dataset, GraphChoice())),
        logits[:, None].repeat(1, DEFAULT_FOLDS, 1),
        fold != np.arange(DEFAULT_FOLDS)[:, None],
        fold,
    )
    return specimen, layout


def hub_circle(targets: np.ndarray, hub: int) -> np.ndarray:
    """The hoaxes that a hub shares."""
    return np.flatnonzero((targets == 0) & (np.arange(len(targets)) % _CIRCLES == hub))


def _dataset(targets: np.ndarray, shares: list[np.ndarray]) -> Dataset:
    """`shares` has each user's articles."""
    ids = pl.Series(np.arange(1, len(targets) + 1)).cast(pl.String)
    articles = {"id": ids, "text": "Generated article " + ids, "label": pl.Series(CLASSES)[targets]}
    users = np.arange(len(shares)).repeat([len(one) for one in shares])
    posts = {"article_id": ids[np.concatenate(shares)], "user_id": "u" + pl.Series(users).cast(str)}
    return replace(assemble(pl.DataFrame(articles), pl.DataFrame(posts)), invented=True)
