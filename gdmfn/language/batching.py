"""Feeding token sequences to a transformer with little padding."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from gdmfn.devices import halving


def by_length(
    lengths: Sequence[int] | np.ndarray, device: str, encode: Callable[[np.ndarray], Tensor]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of indices and their encodings, longest texts first, of about equally many tokens."""
    # A CPU is quickest while a batch fits in its cache; a GPU wants all that it can get.
    budget = 1536 if device == "cpu" else 32_768
    order, start = np.argsort(-np.asarray(lengths), kind="stable"), 0

    def attempt(tokens: int) -> tuple[int, np.ndarray, Tensor]:
        rows = order[start : start + max(1, tokens // lengths[order[start]])]
        return tokens, rows, encode(rows)

    while start < len(order):
        budget, rows, encodings = halving(budget, attempt)
        yield rows, encodings.cpu().numpy()
        start += len(rows)


def padded(rows: Sequence[Sequence[int]], filler: int, device: str) -> tuple[Tensor, Tensor]:
    """The rows as one tensor, and the mask of what is not filler."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    table = np.full(mask.shape, filler, np.int64)
    table[mask] = np.fromiter(chain.from_iterable(rows), np.int64, lengths.sum())
    return torch.from_numpy(table).to(device), torch.from_numpy(mask).to(device)
