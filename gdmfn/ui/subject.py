"""What a page is about: a dataset, and one of its runs if it has any."""

from dataclasses import dataclass

import polars as pl
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdmfn.analysis.leads import worklist
from gdmfn.data.dataset import Dataset
from gdmfn.graph.layout import Layout
from gdmfn.graph.links import Links, likely_graph
from gdmfn.jobs.tasks import LayoutTask
from gdmfn.settings import GraphChoice
from gdmfn.training.run import Run
from gdmfn.ui.job_panel import wait_for
from gdmfn.ui.loaded import dataset_of, once_per_entry, run_of
from gdmfn.ui.widgets import choose, select
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import load_layout
from gdmfn.workspace.verdicts import Verdicts


@dataclass(frozen=True)
class Subject:
    entry: Entry
    run_entry: Entry | None

    @property
    def dataset(self) -> Dataset:
        return dataset_of(self.entry)

    @property
    def run(self) -> Run | None:
        return run_of(self.run_entry, self.entry) if self.run_entry else None

    @property
    def key(self) -> str:
        return (self.run_entry or self.entry).id

    @property
    def graph(self) -> GraphChoice:
        details = self.entry.details
        run = self.run
        return (
            run.summary.graph if run else likely_graph(details["connected"] / details["articles"])
        )

    @property
    def links(self) -> Links:
        return run.links if (run := self.run) else _links(self.entry, self)

    @property
    def worklist(self) -> pl.DataFrame:
        return _worklist(self.run_entry or self.entry, self.entry.details["look_out_for"], self)

    def verdicts(self) -> pl.DataFrame:
        return Verdicts(Workspace()).on(self.dataset)

    def layout(self) -> Layout | None:
        """None while it is being made, which this starts and shows."""
        workspace = Workspace()
        if not (layout := load_layout(workspace, self.entry, self.graph)):
            wait_for(workspace, LayoutTask(dataset=self.entry.id, graph=self.graph))
        return layout

    def link(self, row: int | None = None) -> dict[str, str]:
        """The query that opens this, and one article of it, on another page."""
        query = {"dataset": self.entry.id} | ({"run": self.run_entry.id} if self.run_entry else {})
        return query | ({} if row is None else {"article": self.dataset.articles["id"][row]})


def choose_subject(left: DeltaGenerator, right: DeltaGenerator) -> Subject | None:
    """Two menus. A link that names only a run opens its dataset too."""
    workspace = Workspace()
    runs = {run.id: run for run in workspace.entries("run")}
    if linked := runs.get(st.query_params.get("run", "")):
        select("dataset", linked.details["dataset"])
    with left:
        entry = choose("dataset", workspace.entries("dataset"))
    if entry is None:
        return None
    with right:
        if not (own := [run for run in runs.values() if run.details["dataset"] == entry.id]):
            st.selectbox("Run", [], placeholder="None yet", disabled=True)
        return Subject(entry, choose("run", own))


@once_per_entry
def _links(entry: Entry, _subject: Subject) -> Links:
    return Links.of(_subject.dataset, _subject.graph)


@once_per_entry
def _worklist(entry: Entry, look_out_for: str | None, _subject: Subject) -> pl.DataFrame:
    return worklist(_subject.dataset, _subject.run, look_out_for)
