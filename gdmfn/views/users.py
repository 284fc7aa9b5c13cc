"""Which users engaged: some accounts are drawn to one kind of story."""

import polars as pl
import scipy.sparse as sp

from gdmfn.data.dataset import Dataset
from gdmfn.views.terms import TermView


class Users(TermView):
    name = "users"
    summary = "Which users posted about the article"
    plainly = "who posted about it"
    lacking = "no user posted about more than one article"
    version = 2
    # A crowd is more evidence than one account, though less than as many independent ones.
    growth = 0.25

    def count(self, dataset: Dataset) -> tuple[sp.csr_array, pl.Series]:
        return dataset.engagements, dataset.users["id"]
