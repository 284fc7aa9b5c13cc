"""Datasets and runs, opened once for all visitors and found again by permanent id."""

import polars as pl
import streamlit as st

from gdmfn.analysis.communities import describe_communities
from gdmfn.arrays import load_if_whole
from gdmfn.data.dataset import Dataset
from gdmfn.graph.layout import Layout
from gdmfn.tetrathlon.reading import Answers
from gdmfn.training.run import Run
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace

once_per_entry = st.cache_resource(
    max_entries=6, show_spinner=False, hash_funcs={Entry: lambda entry: entry.id}
)


@once_per_entry
def dataset_of(entry: Entry) -> Dataset:
    return store.load_dataset(entry)


@once_per_entry
def run_of(entry: Entry, dataset: Entry) -> Run:
    return store.load_run(entry, dataset_of(dataset))


@once_per_entry
def communities_of(entry: Entry, graph: str, _layout: Layout) -> pl.DataFrame:
    """`graph` tells one dataset's layouts apart."""
    return describe_communities(dataset_of(entry), _layout.communities)


def answers_of(workspace: Workspace, dataset: Entry) -> Answers | None:
    arrays = load_if_whole(store.answers_path(workspace, dataset))
    return Answers(**arrays) if arrays else None
