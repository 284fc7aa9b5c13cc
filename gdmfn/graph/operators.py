"""The article graph `A` as something to multiply by, so that it need never be built."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gdmfn.graph.sparse import SparseMatrix
from gdmfn.settings import Normalisation

Product = Callable[[Tensor], Tensor]


@dataclass(frozen=True, eq=False)
class GraphOperator(ABC):
    """`graph @ values` is `A · values`, for `values` of shape (articles, columns).

    With `D` the weighted degrees, `normalise="row"` makes it `D⁻¹A` and `"symmetric"` makes it
    `D^-½ A D^-½`. The operator follows its input to whichever device that is on.
    """

    normalise: Normalisation = field(default="none", kw_only=True)
    _products: dict[tuple[torch.device, torch.dtype], Product] = field(
        default_factory=dict, init=False, repr=False
    )

    @cached_property
    @abstractmethod
    def _factors(self) -> tuple[list[sp.csr_array], np.ndarray]:
        """One or two sparse matrices whose product is `A` plus a diagonal, and that diagonal."""

    @abstractmethod
    def extended(self, rows: sp.sparray) -> Self:
        """The graph with new articles after the present ones."""

    @cached_property
    def degrees(self) -> np.ndarray:
        """Each article's total edge weight, before normalisation."""
        factors, diagonal = self._factors
        total = np.ones(len(diagonal))
        for factor in reversed(factors):
            total = factor @ total
        return np.maximum(total - diagonal, 0)

    @cached_property
    def mean_strength(self) -> float:
        """The mean row sum among connected articles: what a coupling is multiplied by in effect."""
        connected = self.degrees > 0
        sums = (self @ torch.ones(len(connected), 1)).numpy()
        return float(sums[connected].mean()) if connected.any() else 0.0

    def block(self, rows: np.ndarray, columns: np.ndarray) -> sp.coo_array:
        """The weights with which each of `rows` hears each of `columns`."""
        first, *others = self._factors[0]
        found = (first[rows] @ others[0][:, columns] if others else first[rows][:, columns]).tocoo()
        (left, right), hearers, heard = self._scales(), rows[found.row], columns[found.col]
        found.data *= left[hearers] * right[heard] * (hearers != heard)
        found.eliminate_zeros()
        return found

    def _scales(self) -> tuple[np.ndarray, np.ndarray]:
        """What the normalisation multiplies the rows and the columns by."""
        inverse = 1 / np.where(self.degrees > 0, self.degrees, 1)
        left, right = {"none": (0, 0), "row": (1, 0), "symmetric": (0.5, 0.5)}[self.normalise]
        return inverse**left, inverse**right

    def __matmul__(self, values: Tensor) -> Tensor:
        key = values.device, values.dtype
        if key not in self._products:
            self._products[key] = self._product(*key)
        return self._products[key](values)

    def _product(self, device: torch.device, dtype: torch.dtype) -> Product:
        factors, diagonal = self._factors
        matrices = [SparseMatrix(factor, device) for factor in reversed(factors)]
        own, left, right = (
            torch.from_numpy(column[:, None]).to(dtype).to(device)
            for column in (diagonal, *self._scales())
        )

        def product(values: Tensor) -> Tensor:
            total = values = right * values
            for matrix in matrices:
                total = matrix @ total
            return left * (total - own * values)

        return product


@dataclass(frozen=True, eq=False)
class SharedUserGraph(GraphOperator):
    """`A = B Bᵀ` without its diagonal, where `B` is the 0/1 matrix of articles × users.

    A product costs one pass over `B`, however many articles a user touches. With `damp_prolific`,
    a user with `d` articles adds `1 / (d − 1)` to each of their edges instead of 1.
    """

    engagements: sp.sparray
    damp_prolific: bool = False

    @cached_property
    def _factors(self) -> tuple[list[sp.csr_array], np.ndarray]:
        engagements = sp.csr_array(self.engagements, dtype=np.float64).sign()
        reach = engagements.sum(axis=0)
        shared = np.flatnonzero(reach > 1)
        linking = engagements[:, shared]
        weights = 1 / (reach[shared] - 1) if self.damp_prolific else np.ones(len(shared))
        return [sp.csr_array(linking * weights), linking.T.tocsr()], linking @ weights

    def extended(self, rows: sp.sparray) -> Self:
        """`rows` is new articles × users: the known users first, then any new ones."""
        return replace(self, engagements=stack_engagements(self.engagements, rows))


def stack_engagements(old: sp.sparray, new: sp.sparray) -> sp.csr_array:
    """`new` has a column for each of `old`'s users, and then for any others."""
    widened = sp.csr_array(old, copy=True)
    widened.resize(old.shape[0], new.shape[1])
    return sp.vstack([widened, new], format="csr")


@dataclass(frozen=True, eq=False)
class EdgeGraph(GraphOperator):
    """`A` given as a sparse matrix of weights. Its diagonal is ignored."""

    weights: sp.sparray

    @cached_property
    def _factors(self) -> tuple[list[sp.csr_array], np.ndarray]:
        weights = sp.csr_array(self.weights, dtype=np.float64)
        return [weights - sp.diags_array(weights.diagonal())], np.zeros(weights.shape[0])

    def extended(self, rows: sp.sparray) -> Self:
        """`rows` is new articles × all articles: the present ones first, then the new ones."""
        rows = sp.csr_array(rows)
        upper = sp.hstack([self.weights, rows[:, : self.weights.shape[0]].T])
        return replace(self, weights=sp.vstack([upper, rows], format="csr"))
