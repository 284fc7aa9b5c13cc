"""A constant sparse matrix that multiplies tensors, differentiably, on any device."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


class SparseMatrix:
    """Its transpose is kept too once a gradient has needed it, so both passes are as cheap."""

    def __init__(self, matrix: sp.sparray, device: torch.device | str = "cpu") -> None:
        self._matrix, self._device = sp.csr_array(matrix), device
        indices = sp.safely_cast_index_arrays(self._matrix, np.int32)
        self._columns, self._offsets = (torch.from_numpy(part).to(device) for part in indices)
        self._values = torch.from_numpy(self._matrix.data).float().to(device)

    @cached_property
    def T(self) -> "SparseMatrix":
        return SparseMatrix(self._matrix.T, self._device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(dense, self)

    def _times(self, dense: Tensor) -> Tensor:
        # Unlike torch.sparse, embedding_bag is a fast, repeatable CSR product on every backend.
        return torch.nn.functional.embedding_bag(
            self._columns,
            dense.detach().contiguous(),
            self._offsets,
            mode="sum",
            per_sample_weights=self._values.to(dense.dtype),
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        return matrix._times(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.T @ gradient, None
