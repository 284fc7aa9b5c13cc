"""The article graph in the form that torch-geometric's propagation takes."""

import warnings

import numpy as np
from torch import Tensor

from gdmfn.graph.edges import shared_at_least
from gdmfn.graph.links import Links


def normalised_adjacency(
    links: Links, self_loops: bool = False, damp_prolific: bool = False
) -> tuple[Tensor, Tensor]:
    """`D^-½ A D^-½` as a CSR tensor, and its weights: given those, PyG does not normalise again."""
    from torch_geometric.nn.conv.gcn_conv import gcn_norm
    from torch_geometric.utils import from_scipy_sparse_matrix, to_torch_csr_tensor

    listed, size = links.listed(damp_prolific), links.matrix.shape[0]
    edges = shared_at_least(links.matrix, 1, damp_prolific) if listed is None else listed
    index, weights = from_scipy_sparse_matrix(edges.astype(np.float32))
    index, weights = gcn_norm(index, weights, size, add_self_loops=self_loops)
    # Torch warns of every CSR tensor that the format is new.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return to_torch_csr_tensor(index, weights, size), weights
