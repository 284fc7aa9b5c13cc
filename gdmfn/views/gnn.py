"""The paper's GNN view: the article's users, their profiles, and the graph among them."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from gdmfn.arrays import Arrays
from gdmfn.data.dataset import Dataset, positions
from gdmfn.graph.operators import stack_engagements
from gdmfn.graph.subgraphs import fold_subgraphs
from gdmfn.graph.walks import neighbour_counts
from gdmfn.progress import Progress
from gdmfn.views.base import Features, Unsupported, View, learn_scaling, standardised
from gdmfn.views.profiles import profile_numbers


class Gnn(View):
    """`items` and `owners` are the folded graphs that `fold_subgraphs` gives."""

    name = "gnn"
    summary = "Two GCN layers over the profiles of the article's users"
    plainly = "how its posters are connected"
    depends_on = ("propagation",)
    items = "users"
    one_core = True

    def fit(self, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
        if not dataset.engagements.nnz:
            raise Unsupported("the data names no users")
        inputs = user_inputs(dataset.users, dataset.engagements)
        state = {
            "scaling": learn_scaling(inputs),
            "articles": dataset.articles["id"].to_list(),
            "users": dataset.users["id"].to_list(),
            "engagements": dataset.engagements,
        }
        return state, self._features(state, dataset.engagements, inputs, len(dataset))

    def apply(self, state: Arrays, dataset: Dataset, progress: Progress) -> Features:
        """New articles join the user graph that was trained on."""
        known = pl.DataFrame({"id": state["users"]}, {"id": pl.String})
        ids = pl.concat([known, dataset.users.select("id")]).unique(maintain_order=True)
        users = ids.join(dataset.users, "id", "left", maintain_order="left")
        old, new = state["engagements"], dataset.engagements_of(users["id"])
        # An article that comes again, with its id and some of its users, must not count twice.
        same_id = positions(pl.Series(state["articles"]), dataset.articles["id"])
        again = (same_id >= 0) & ((old * new[same_id][:, : old.shape[1]]).sum(axis=1) > 0)
        everything = stack_engagements(old[np.flatnonzero(~again)], new)
        return self._features(state, everything, user_inputs(users, everything), len(dataset))

    def _features(
        self, state: Arrays, engagements: sp.csr_array, inputs: np.ndarray, count: int
    ) -> Features:
        """Those of the last `count` articles."""
        rows = np.arange(engagements.shape[0])[-count:]
        scaled = standardised(state["scaling"], inputs)
        nodes, pooling = fold_subgraphs(engagements, rows, scaled, self.settings.propagation)
        present = np.diff(pooling.indptr) > 0
        return Features(np.zeros((count, 0), np.float32), present, nodes, pooling)


def user_inputs(users: pl.DataFrame, engagements: sp.csr_array) -> np.ndarray:
    """The paper's eight profile fields and the degree; NaN where unknown."""
    profiles = profile_numbers(users).drop("listed_count").to_numpy()
    return np.column_stack([profiles, np.log1p(neighbour_counts(engagements))]).astype(np.float32)
