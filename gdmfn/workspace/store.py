"""Datasets, runs and what is cached from them as files: Parquet, safetensors and JSON."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from safetensors import SafetensorError

from gdmfn.arrays import Arrays, load_arrays, prefixed, save_arrays, under
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.tetrathlon.folders import fingerprint
from gdmfn.training.run import Beliefs, Run
from gdmfn.training.summary import RunSummary
from gdmfn.workspace.catalog import Entry, Workspace

_TABLES = ("articles", "posts", "users")
_RUN_ARRAYS = ("paper_layers", "fold_logits", "trained")


def save_dataset(workspace: Workspace, dataset: Dataset, name: str, rename: bool = False) -> Entry:
    details = {table: getattr(dataset, table).height for table in _TABLES} | {
        "labels": dataset.labels,
        "connected": int(dataset.connected.sum()),
        "notes": dataset.notes,
        "platform": dataset.platform,
        "invented": dataset.invented,
        "numbered": dataset.numbered,
        "fingerprint": dataset.fingerprint,
    }
    with workspace.staging() as folder:
        for table in _TABLES:
            getattr(dataset, table).write_parquet(folder / f"{table}.parquet")
        return workspace.publish("dataset", folder, name, details, rename)


def load_dataset(entry: Entry) -> Dataset:
    details = entry.details
    with _opening(entry):
        articles, posts, users = (
            pl.read_parquet(entry.folder / f"{table}.parquet", glob=False) for table in _TABLES
        )
    notes = tuple(details["notes"])
    return Dataset(
        articles, posts, users, details["platform"], notes, details["invented"], details["numbered"]
    )


def save_run(
    workspace: Workspace, run: Run, dataset: Entry, name: str, rename: bool = False
) -> Entry:
    beliefs = prefixed("held_out", vars(run.beliefs))
    beliefs |= {name: getattr(run, name) for name in _RUN_ARRAYS}
    details = {
        "dataset": dataset.id,
        "macro_f1": run.macro_f1,
        "summary": run.summary.model_dump(mode="json"),
    }
    with workspace.staging() as folder:
        save_arrays(beliefs, folder / "beliefs.safetensors")
        save_arrays(run.load_model(), folder / "model.safetensors")
        return workspace.publish("run", folder, name, details, rename)


def load_summary(entry: Entry) -> RunSummary:
    return RunSummary.model_validate(entry.details["summary"])


def load_run(entry: Entry, dataset: Dataset) -> Run:
    def load(name: str) -> Arrays:
        with _opening(entry):
            return load_arrays(entry.folder / f"{name}.safetensors")

    arrays = load("beliefs")
    return Run(
        load_summary(entry),
        dataset,
        Beliefs(**under("held_out", arrays)),
        **{name: arrays[name] for name in _RUN_ARRAYS},
        load_model=lambda: load("model"),
    )


def layout_path(workspace: Workspace, dataset: Entry) -> Path:
    return workspace.cache(dataset.details["fingerprint"]) / "layout-v1.safetensors"


def answers_path(workspace: Workspace, dataset: Entry) -> Path:
    name = f"answers-v1-{fingerprint()}.safetensors"
    return workspace.cache(dataset.details["fingerprint"]) / name


@contextmanager
def _opening(entry: Entry) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, SafetensorError, pl.exceptions.PolarsError) as error:
        again = "import" if entry.kind == "dataset" else "train"
        raise UserError(
            f"The {entry.kind} '{entry.name}' is damaged. Remove it and {again} it again."
        ) from error
