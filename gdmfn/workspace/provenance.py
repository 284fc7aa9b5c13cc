"""What it takes to repeat a stored run."""

import hashlib
import shlex
from typing import Any

from gdmfn.data.dataset import Dataset
from gdmfn.settings import Settings
from gdmfn.training.summary import RunSummary
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.saved_runs.contents import NOT_INCLUDED
from gdmfn.workspace.store import load_summary


def provenance(workspace: Workspace, run: Entry, dataset: Dataset) -> dict[str, Any]:
    summary, stored = load_summary(run), workspace.find("dataset", run.details["dataset"])
    parts = stored.details["made_from"] if summary.split == "test" else []
    sources = [workspace.find("dataset", id_) for id_ in parts] or [stored]
    note = None
    if summary.scoring:
        note = "It scored new articles with another run's model: repeat that run."
    elif missing := [one for one in summary.notes if one.endswith(NOT_INCLUDED)]:
        note = " ".join([*missing, "It cannot be repeated from here without that."])
    elif summary.split == "fixed":
        note = "Its folds came from Python: give gdmfn.train those of its export."
    labels = dataset.articles.select("label").write_csv()
    return {
        "run": run.name,
        "command": None
        if note
        else _command(workspace.free_name("run", run.name), summary, sources),
        "note": note,
        "data_hash": hashlib.sha256((stored.details["fingerprint"] + labels).encode()).hexdigest(),
        "device": summary.device,
        "versions": summary.versions,
        "view_versions": summary.view_keys,
        "settings": summary.settings.model_dump(mode="json"),
    }


def _command(name: str, summary: RunSummary, sources: list[Entry]) -> str:
    """For a POSIX shell. It sets only what differs from the preset as it is today."""
    settings = summary.settings
    deciding = settings.model_dump(
        include={"preset", "baseline", "probabilities"}, exclude_none=True
    )
    usual = dict(Settings.of(**deciding))
    values = {key: one for key, one in settings if one != usual[key] or key in deciding}
    words = ["gdmfn", "train", f"--name={name}", *(f"--test={one.name}" for one in sources[1:])]
    for key, value in values.items():
        text = ",".join(value) if isinstance(value, tuple) else "auto" if value is None else value
        words += ["--set", f"{key}={text}"]
    return shlex.join([*words, "--", sources[0].name])
