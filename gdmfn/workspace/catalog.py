"""What a workspace holds, and how entries come and go whole. Quick to import.

datasets/<id>/  runs/<id>/   a manifest.json and the entry's files
cache/<fingerprint>/         features, layout and answers; safe to delete
verdicts.sqlite              the user's own verdicts
models/  corpora/            Tetrathlon models that the user trained, and from what
jobs/  staging/  checkpoints/   work in progress
"""

import json
import os
import shutil
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from filelock import FileLock

from gdmfn.errors import UserError
from gdmfn.files import replacing, workspace_root

FORMAT_VERSION = 1
Kind = Literal["dataset", "run"]
_LONGEST_NAME = 100
_ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Entry:
    """A stored dataset or run. Its id is permanent; `details` is the rest of its manifest."""

    kind: Kind
    id: str
    name: str
    created: str
    details: dict[str, Any]
    folder: Path


class Workspace:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root or workspace_root()

    def lock(self, name: str = "catalog") -> FileLock:
        self.root.mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / f"{name}.lock")

    def cache(self, fingerprint: str) -> Path:
        return self.root / "cache" / fingerprint

    def entries(self, kind: Kind) -> list[Entry]:
        """Newest first. An entry whose manifest is damaged does not hide the others."""
        found = []
        for path in self.root.glob(f"{kind}s/*/manifest.json"):
            with suppress(FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
                details = json.loads(path.read_bytes())
                if details.pop("format") > FORMAT_VERSION:
                    raise UserError(
                        f"The workspace {self.root} was written by a newer GDMFN. Upgrade GDMFN, "
                        "or set GDMFN_HOME to another folder."
                    )
                name, created = details.pop("name"), details.pop("created")
                found.append(Entry(kind, path.parent.name, name, created, details, path.parent))
        return sorted(found, key=lambda entry: entry.created, reverse=True)

    def find(self, kind: Kind, name_or_id: str) -> Entry:
        entries = self.entries(kind)
        for entry in entries:
            if name_or_id.strip() in (entry.id, entry.name):
                return entry
        names = ", ".join(entry.name for entry in entries[:10])
        remedy = f"There are: {names}." if names else "There are none yet."
        raise UserError(f"There is no {kind} named '{name_or_id}'. {remedy}")

    def runs_of(self, dataset: Entry) -> list[Entry]:
        return [run for run in self.entries("run") if run.details["dataset"] == dataset.id]

    def dependants(self, entry: Entry) -> list[Entry]:
        """What must go when a dataset does: its runs, and the datasets that hold a copy of it."""
        copies = [one for one in self.entries("dataset") if entry.id in one.details["made_from"]]
        found = self.runs_of(entry) + [e for one in copies for e in (*self.dependants(one), one)]
        return list({one.id: one for one in found}.values())

    def check_name(self, kind: Kind, name: str) -> None:
        printable = all(unicodedata.category(letter) not in ("Cc", "Cs") for letter in name)
        if not 0 < len(name.strip()) <= _LONGEST_NAME or not printable:
            raise UserError(f"Give the {kind} a name of 1 to {_LONGEST_NAME} characters.")
        if any(entry.name == name.strip() for entry in self.entries(kind)):
            raise UserError(
                f"There is already a {kind} named '{name}'. Choose another name, or remove it."
            )

    def free_name(self, kind: Kind, wanted: str) -> str:
        taken = {entry.name for entry in self.entries(kind)}
        stem = wanted.strip()[: _LONGEST_NAME - 10] or kind
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(name for name in names if name not in taken)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder to fill and then `publish`. Whatever is left of it afterwards is deleted."""
        for old in self.root.glob("staging/*"):
            with suppress(FileNotFoundError):
                if time.time() - old.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(old)
        folder = self.root / "staging" / uuid4().hex[:12]
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(
        self, kind: Kind, staged: Path, name: str, details: dict[str, Any], rename: bool = False
    ) -> Entry:
        """Make a staged folder an entry, in one step. With `rename`, a taken name gets a number."""
        with self.lock():
            name = self.free_name(kind, name) if rename else name
            self.check_name(kind, name)
            if kind == "run" and not (self.root / "datasets" / details["dataset"]).is_dir():
                raise UserError("The dataset was removed during training. Import it again.")
            created = datetime.now(UTC).isoformat()
            manifest = {"format": FORMAT_VERSION, "name": name.strip(), "created": created}
            (staged / "manifest.json").write_text(json.dumps(manifest | details, indent=1))
            for file in staged.iterdir():
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            (self.root / f"{kind}s").mkdir(exist_ok=True)
            staged.rename(self.root / f"{kind}s" / staged.name)
            return self.find(kind, staged.name)

    def amend(self, entry: Entry, **details: object) -> Entry:
        """Change details that nothing else was computed from."""
        path = entry.folder / "manifest.json"
        with self.lock():
            self.find(entry.kind, entry.id)
            with replacing(path) as temporary:
                temporary.write_text(json.dumps(json.loads(path.read_bytes()) | details, indent=1))
            return self.find(entry.kind, entry.id)

    def remove(self, entry: Entry, with_runs: bool = False) -> None:
        """Delete a run, or a dataset and what was cached from it."""
        with self.lock(), self.staging() as bin_folder:
            going = [*self.dependants(entry), entry]
            runs = [one for one in going[:-1] if one.kind == "run"]
            if runs and not with_runs:
                raise UserError(
                    f"These runs need the dataset '{entry.name}': "
                    f"{', '.join(run.name for run in runs)}. Remove them first, or add --with-runs."
                )
            for one in going:
                one.folder.rename(bin_folder / one.id)
            in_use = {dataset.details["fingerprint"] for dataset in self.entries("dataset")}
            for one in going:
                if one.kind == "dataset" and one.details["fingerprint"] not in in_use:
                    shutil.rmtree(self.cache(one.details["fingerprint"]), ignore_errors=True)
