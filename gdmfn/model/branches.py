"""The network's branch for each kind of view."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from gdmfn.devices import at_working_precision
from gdmfn.graph.sparse import SparseMatrix
from gdmfn.views.base import Features
from gdmfn.views.registry import VIEWS

# Sparse rows have unit length and dense columns unit variance. A term's weight is seldom updated.
_SPARSE_LENGTH, _DENSE_LENGTH = 35, 9
# At full length, RoBERT's large learning rate saturates its LSTM within a few steps.
_SENTENCE_LENGTH = 5.5


@dataclass(frozen=True)
class Parts:
    """Some articles with their items, such as users or sentences, each article's together."""

    values: Tensor
    items: Tensor
    owners: SparseMatrix
    counts: Tensor  # of each article's items; on the CPU, where the LSTM wants them

    @cached_property
    def sequences(self) -> tuple[PackedSequence, Tensor]:
        """The items packed for an LSTM, and the articles that have any."""
        filled = self.counts.nonzero()[:, 0]
        bodies = self.items.split(self.counts[filled].tolist())
        return pack_sequence(bodies, enforce_sorted=False), filled.to(self.items.device)


Batch = Tensor | SparseMatrix | Parts


def batch_of(view: Features, rows: np.ndarray | slice, device: str) -> Batch:
    if sp.issparse(view.values):
        return SparseMatrix(view.values[rows], device)
    values = torch.from_numpy(view.values[rows]).to(device)
    if view.owners is None or view.items is None:
        return values
    owned = view.owners[rows]
    renumbered = sp.csr_array(
        (owned.data, np.arange(owned.nnz), owned.indptr), (len(values), owned.nnz)
    )
    items = torch.from_numpy(view.items[owned.indices]).to(device)
    counts = torch.from_numpy(np.diff(owned.indptr)).long()
    return Parts(values, items, SparseMatrix(renumbered, device), counts)


class Linear(nn.Module):
    """A linear layer for dense or sparse rows."""

    def __init__(self, width: int, outputs: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(width, outputs).uniform_(-spread, spread))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values: Tensor | SparseMatrix) -> Tensor:
        return values @ self.weight + self.bias


class HiddenLayer(Linear):
    """Rows are first brought to one length, or a wide view would drown the others."""

    def __init__(self, view: Features, hidden: int) -> None:
        width = view.values.shape[1]
        super().__init__(width, hidden, spread=width**-0.5)
        self.outputs = hidden
        self._gain = _SPARSE_LENGTH if sp.issparse(view.values) else _DENSE_LENGTH / width**0.5

    def forward(self, values: Tensor | SparseMatrix) -> Tensor:
        product = at_working_precision(values @ self.weight)
        return torch.add(self.bias.to(product.dtype), product, alpha=self._gain).relu_()


class UserGcn(nn.Module):
    """Two `GCNConv` layers and a mean over the article's users (Do et al. 2021, Eq. 5).

    The propagation is constant, so the view has done it once and for all; only the layers'
    weights are applied here.
    """

    def __init__(self, view: Features, hidden: int) -> None:
        from torch_geometric.nn import GCNConv

        super().__init__()
        self.first, self.second = GCNConv(_item_width(view), hidden), GCNConv(hidden, hidden)
        self.outputs = hidden

    def forward(self, users: Parts) -> Tensor:
        states = nn.functional.linear(users.items, self.first.lin.weight, self.first.bias).relu_()
        return self.second.lin(users.owners @ states) + self.second.bias


class RecurrentOverSentences(nn.Module):
    """RoBERT (Kumar et al. 2022) up to its dense layers: `[b, h, b ⊙ h, b − h, f]`.

    `b` is a BiLSTM's last states over the sentences, and `h` the title brought to the same width.
    """

    def __init__(self, view: Features, hidden: int) -> None:
        super().__init__()
        width = _item_width(view)
        self.body = nn.LSTM(width, hidden, bidirectional=True)
        self.title = nn.Linear(width, 2 * hidden)
        self._gain = _SENTENCE_LENGTH / width**0.5
        self.outputs = 8 * hidden + view.values.shape[1] - width

    def forward(self, article: Parts) -> Tensor:
        width = self.title.in_features
        h, f = self.title(self._gain * article.values[:, :width]), article.values[:, width:]
        b = torch.zeros_like(h)
        if len(article.items):
            bodies, filled = article.sequences
            # Rounding would add up along the sentences.
            with torch.autocast(h.device.type, enabled=False):
                _, (last, _) = self.body(bodies._replace(data=self._gain * bodies.data))
            b = b.index_copy(0, filled, torch.cat([*last], dim=1).to(b.dtype))
        return torch.cat([b, h, b * h, b - h, f], dim=1)


def _item_width(view: Features) -> int:
    return 0 if view.items is None else view.items.shape[1]


def branch_for(
    name: str, view: Features, hidden: int
) -> HiddenLayer | UserGcn | RecurrentOverSentences:
    if view.items is None:
        return HiddenLayer(view, hidden)
    return (UserGcn if VIEWS[name].items == "users" else RecurrentOverSentences)(view, hidden)
