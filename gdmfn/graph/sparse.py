"""A constant sparse matrix that multiplies tensors, differentiably, on any device."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


@dataclass(frozen=True)
class _Rows:
    columns: Tensor
    offsets: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: sp.sparray, device: torch.device | str) -> Self:
        csr = sp.csr_array(matrix)
        parts = csr.indices.astype(np.int64), csr.indptr.astype(np.int64), csr.data
        columns, offsets, values = map(torch.from_numpy, parts)
        return cls(columns.to(device), offsets.to(device), values.float().to(device))

    def times(self, dense: Tensor) -> Tensor:
        # Unlike torch.sparse, embedding_bag is a fast, repeatable CSR product on every backend.
        return torch.nn.functional.embedding_bag(
            self.columns,
            dense.detach().contiguous(),
            self.offsets,
            mode="sum",
            per_sample_weights=self.values.to(dense.dtype),
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: "SparseMatrix") -> Tensor:
        ctx.matrix = matrix
        return matrix.rows.times(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.T @ gradient, None


@dataclass(frozen=True)
class SparseMatrix:
    """Kept by rows and by columns, so that the backward pass is as cheap as the forward one."""

    rows: _Rows
    columns: _Rows

    @classmethod
    def of(cls, matrix: sp.sparray, device: torch.device | str = "cpu") -> Self:
        return cls(_Rows.of(matrix, device), _Rows.of(matrix.T, device))

    @property
    def T(self) -> "SparseMatrix":
        return SparseMatrix(self.columns, self.rows)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(dense, self)
