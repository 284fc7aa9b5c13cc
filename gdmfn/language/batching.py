"""Feeding token sequences to a transformer with little padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor


def by_length(lengths: Sequence[int] | np.ndarray, device: str) -> Iterator[np.ndarray]:
    """Batches of indices, longest texts first, each with about the same number of tokens."""
    # A CPU is quickest while a batch fits in its cache; a GPU wants all that it can get.
    budget = 1536 if device == "cpu" else 32_768
    order, start = np.argsort(-np.asarray(lengths), kind="stable"), 0
    while start < len(order):
        size = max(1, budget // lengths[order[start]])
        yield order[start : start + size]
        start += size


def padded(rows: Sequence[Sequence[int]], filler: int, device: str) -> tuple[Tensor, Tensor]:
    """The rows as one tensor, and the mask of what is not filler."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    table = np.full(mask.shape, filler, np.int64)
    table[mask] = np.concatenate(rows)
    return torch.from_numpy(table).to(device), torch.from_numpy(mask).to(device)
