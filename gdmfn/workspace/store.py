"""Datasets, runs and what is cached from them as files: Parquet, safetensors and JSON."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from gdmfn.arrays import DAMAGE, Arrays, load_arrays, load_if_whole, prefixed, save_arrays, under
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.graph.layout import Layout
from gdmfn.graph.links import Links
from gdmfn.settings import GraphChoice, Settings
from gdmfn.tetrathlon.folders import fingerprint
from gdmfn.training.beliefs import Beliefs
from gdmfn.training.run import Run
from gdmfn.training.splits import prepare_test
from gdmfn.training.summary import RunSummary
from gdmfn.workspace.catalog import Entry, Workspace

if TYPE_CHECKING:
    from gdmfn.training.stored_model import StoredModel

# Polars panics on some garbled files, and a panic is no `Exception`.
UNREADABLE = (*DAMAGE, pl.exceptions.PolarsError, pl.exceptions.PanicException)
TABLES = ("articles", "posts", "users")
MODEL = "model.safetensors"
_RUN_ARRAYS = ("fold_logits", "trained", "stages")


def save_dataset(
    workspace: Workspace,
    dataset: Dataset,
    name: str,
    rename: bool = False,
    made_from: Sequence[str] = (),
) -> Entry:
    """`made_from` is the ids of the datasets whose removal must take this one too."""
    with workspace.staging() as folder:
        details = write_dataset(dataset, folder) | {"made_from": made_from}
        return workspace.publish("dataset", folder, name, details, rename)


def write_dataset(dataset: Dataset, folder: Path) -> dict[str, Any]:
    """Write the tables, and return the details for their manifest."""
    checksums = {}
    for table in TABLES:
        # By way of memory, since Polars can report a full disk as a fault in the format.
        getattr(dataset, table).write_parquet(content := BytesIO(), compression_level=1)
        (folder / f"{table}.parquet").write_bytes(content.getbuffer())
        checksums[table] = zlib.crc32(content.getbuffer())
    return {table: getattr(dataset, table).height for table in TABLES} | {
        "labels": dataset.labels,
        "connected": int(dataset.connected.sum()),
        "notes": dataset.notes,
        "platform": dataset.platform,
        "invented": dataset.invented,
        "numbered": dataset.numbered,
        "test_articles": dataset.test_articles,
        "look_out_for": dataset.look_out_for,
        "row_counts": dataset.row_counts,
        "columns_read": dataset.columns_read,
        "made_from": [],
        "fingerprint": dataset.fingerprint,
        "checksums": checksums,
    }


def load_dataset(entry: Entry) -> Dataset:
    def read(table: str) -> pl.DataFrame:
        content = (entry.folder / f"{table}.parquet").read_bytes()
        if "checksums" in details and details["checksums"][table] != zlib.crc32(content):
            raise ValueError(f"the {table} have changed since they were written")
        return pl.read_parquet(content)

    details = entry.details
    with _opening(entry):
        articles, posts, users = map(read, TABLES)
    facts = {fact: details[fact] for fact in ("platform", "invented", "numbered", "test_articles")}
    facts |= {fact: details[fact] for fact in ("look_out_for", "columns_read")}
    facts |= {fact: tuple(details[fact]) for fact in ("notes", "row_counts")}
    return Dataset(articles, posts, users, **facts)


def stored_copy(
    workspace: Workspace, dataset: Dataset, made_from: Sequence[str] = ()
) -> Entry | None:
    for entry in workspace.entries("dataset"):
        alike = all(
            entry.details[fact] == getattr(dataset, fact)
            for fact in ("fingerprint", "test_articles")
        )
        alike &= set(made_from) <= set(entry.details["made_from"])
        with suppress(UserError):  # a damaged copy is no copy
            if alike and load_dataset(entry).articles.equals(dataset.articles):
                return entry
    return None


def dataset_to_train(
    workspace: Workspace, dataset: str, test: str | None, settings: Settings
) -> Entry:
    """The dataset of that name or id; with a `test` one, the two stored together as a third."""
    training = workspace.find("dataset", dataset)
    if test is None:
        return training
    tested = workspace.find("dataset", test)
    both = prepare_test(load_dataset(training), load_dataset(tested), settings)
    return save_joined(workspace, both, training, "+", tested)


def save_joined(workspace: Workspace, both: Dataset, one: Entry, word: str, other: Entry) -> Entry:
    name, parts = f"{one.name[:40]} {word} {other.name[:40]}", [one.id, other.id]
    return stored_copy(workspace, both, parts) or save_dataset(workspace, both, name, True, parts)


def save_run(
    workspace: Workspace, run: Run, dataset: Entry, name: str, rename: bool = False
) -> Entry:
    beliefs = prefixed("held_out", vars(run.beliefs)) | prefixed("what_if", vars(run.what_if))
    beliefs |= {name: getattr(run, name) for name in _RUN_ARRAYS}
    if run.calls_by_seed is not None:
        beliefs["calls_by_seed"] = run.calls_by_seed
    if run.links.choice.kind == "text":
        beliefs["similarities"] = run.links.matrix
    details = {
        "dataset": dataset.id,
        "macro_f1": run.macro_f1,
        "summary": run.summary.model_dump(mode="json"),
    }
    with workspace.staging() as folder:
        save_arrays(beliefs, folder / "beliefs.safetensors")
        if run.open_model:
            save_arrays(run.model.arrays, folder / MODEL)
        return workspace.publish("run", folder, name, details, rename)


def save_scored(
    workspace: Workspace, scored: Run, source: Entry, new: Entry, name: str, rename: bool = False
) -> Entry:
    """A run that scored the `new` dataset, with the two datasets as one, which goes with either."""
    training = workspace.find("dataset", source.details["dataset"])
    both = save_joined(workspace, scored.dataset, new, "among", training)
    return save_run(workspace, scored, both, name, rename)


def load_summary(entry: Entry) -> RunSummary:
    with _opening(entry):
        return RunSummary.model_validate(entry.details["summary"])


def load_model(entry: Entry) -> Arrays:
    with _opening(entry):
        return load_arrays(entry.folder / MODEL)


def load_run_and_dataset(workspace: Workspace, entry: Entry) -> Run:
    return load_run(entry, load_dataset(workspace.find("dataset", entry.details["dataset"])))


def load_run(entry: Entry, dataset: Dataset) -> Run:
    @cache
    def open_model() -> "StoredModel":
        from gdmfn.training.stored_model import StoredModel

        return StoredModel(summary, load_model(entry))

    summary = load_summary(entry)
    with _opening(entry):
        arrays = load_arrays(entry.folder / "beliefs.safetensors")
        by_text = summary.graph.kind == "text"
        return Run(
            summary,
            dataset,
            Links(summary.graph, arrays["similarities"])
            if by_text
            else Links.of(dataset, summary.graph),
            Beliefs(**under("held_out", arrays)),
            Beliefs(**under("what_if", arrays)),
            **{name: arrays[name] for name in _RUN_ARRAYS},
            open_model=open_model if (entry.folder / MODEL).exists() else None,
            calls_by_seed=arrays.get("calls_by_seed"),
        )


def layout_name(graph: GraphChoice) -> str:
    return f"layout-v2-{graph.kind}-{graph.min_shared_users}.safetensors"


def layout_path(workspace: Workspace, dataset: Entry, graph: GraphChoice) -> Path:
    return workspace.cache(dataset.details["fingerprint"]) / layout_name(graph)


def layout_file(workspace: Workspace, dataset: Entry, graph: GraphChoice) -> Path | None:
    """The cached one, or else the one that came with the dataset in a saved run."""
    places = layout_path(workspace, dataset, graph), dataset.folder / layout_name(graph)
    return next((path for path in places if load_if_whole(path)), None)


def load_layout(workspace: Workspace, dataset: Entry, graph: GraphChoice) -> Layout | None:
    path = layout_file(workspace, dataset, graph)
    return Layout(**load_arrays(path)) if path else None


def answers_path(workspace: Workspace, dataset: Entry) -> Path:
    name = f"answers-v1-{fingerprint()}.safetensors"
    return workspace.cache(dataset.details["fingerprint"]) / name


@contextmanager
def _opening(entry: Entry) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise UserError(entry.damage) from error
