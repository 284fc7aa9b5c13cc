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
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4

from filelock import FileLock

from gdmfn.errors import UserError
from gdmfn.files import flush_to_disk, patiently, replacing, workspace_root
from gdmfn.workspace import staging
from gdmfn.workspace.manifest import FORMAT_VERSION, KINDS, MANIFEST, Kind, read_manifest
from gdmfn.workspace.sharing import UNAVAILABLE, for_visitors

_LONGEST_NAME = 100
_MADE_FROM = "made-from.txt"
# An entry is renamed to this before it is deleted, so that it goes in one step.
_REMOVED = ".removed-"


@dataclass(frozen=True)
class Entry:
    """A stored dataset or run. Its id is permanent; `details` is the rest of its manifest.

    One whose manifest is damaged has its id for a name, and no details.
    """

    kind: Kind
    id: str
    name: str
    created: str
    details: dict[str, Any]
    folder: Path

    @property
    def from_a_file(self) -> bool:
        """It came in a saved run, so somebody else made it."""
        return bool(self.details.get("from_a_file"))

    @property
    def is_scoring(self) -> bool:
        """It is another run's model on new articles."""
        return bool(self.details["summary"]["scoring"])

    @property
    def is_baseline(self) -> bool:
        return self.kind == "run" and bool(self.details["summary"]["settings"].get("baseline"))

    @property
    def damage(self) -> str:
        if Workspace.shared_with_visitors:
            return UNAVAILABLE
        again = "import" if self.kind == "dataset" else "train"
        again = "open its file" if self.from_a_file else f"{again} it"
        return f"The {self.kind} '{self.name}' is damaged. Remove it and {again} again."


class Workspace:
    """In a read-only server, all but the owner's hold only what is shared, and refuse changes."""

    # Gives the ids of the shared entries. It is set for a process, so jobs do not inherit it.
    shared_with_visitors: ClassVar[Callable[[], set[str]] | None] = None

    def __init__(self, root: Path | None = None, as_owner: bool = False) -> None:
        shared = None if as_owner else Workspace.shared_with_visitors
        self._shared = shared() if shared else None
        self._folder = root or workspace_root()
        # Verdicts, jobs and the like lie under the root, so a visitor's is one that holds nothing.
        self.root = Path(os.devnull) if shared else self._folder
        # Refuses a newer version's workspace before anything is done to it.
        for kind in KINDS:
            self.entries(kind)

    def for_owner(self) -> "Workspace":
        return Workspace(self._folder, as_owner=True)

    def lock(self, name: str = "catalog") -> FileLock:
        self._check_writable()
        self.root.mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / f"{name}.lock")

    def _check_writable(self) -> None:
        if self._shared is not None:
            raise UserError("This copy is read-only, so nothing can be stored or removed.")

    def cache(self, fingerprint: str) -> Path:
        return self._folder / "cache" / fingerprint

    def joint_cache(self, fingerprint: str, made_from: list[str]) -> Path:
        """The cache of a dataset that is not stored yet. It goes when any of its parts does."""
        self._check_writable()
        (folder := self.cache(fingerprint)).mkdir(parents=True, exist_ok=True)
        (folder / _MADE_FROM).write_text(" ".join(made_from), encoding="utf-8")
        return folder

    def entries(self, kind: Kind) -> list[Entry]:
        """Newest first, without those whose manifest is damaged."""
        whole = (entry for entry in self._everything(kind) if entry.details)
        return sorted(whole, key=lambda entry: entry.created, reverse=True)

    def damaged(self) -> list[Entry]:
        """What `entries` leaves out, and runs whose dataset has vanished."""
        if self._shared is not None:
            return []
        runs, datasets = self._everything("run"), self._everything("dataset")
        ids = {dataset.id for dataset in datasets}
        broken = [one for one in datasets if not one.details]
        return broken + [run for run in runs if run.details.get("dataset") not in ids]

    def _everything(self, kind: Kind) -> list[Entry]:
        found = []
        for folder in self._folder.glob(f"{kind}s/[!.]*"):
            if self._shared is None:
                details = read_manifest(kind, folder)
            elif folder.name in self._shared and (details := read_manifest(kind, folder)):
                details = for_visitors(kind, details)
            else:
                continue
            if details or folder.is_dir():
                name, created = details.pop("name", folder.name), details.pop("created", "")
                found.append(Entry(kind, folder.name, name, created, details, folder))
        return found

    def find(self, kind: Kind, name_or_id: str) -> Entry:
        entries, wanted = self.entries(kind), name_or_id.strip()
        # Ids come first, so that no name can stand in for another entry.
        by_id = [entry for entry in self._everything(kind) if entry.id == wanted]
        for entry in by_id or [entry for entry in entries if entry.name == wanted]:
            if not entry.details:
                raise UserError(entry.damage)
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

    def staging(self) -> AbstractContextManager[Path]:
        """A folder to fill and then `publish`. Whatever is left of it afterwards is deleted."""
        self._check_writable()
        return staging.new_folder(self.root / "staging")

    def publish(
        self,
        kind: Kind,
        staged: Path,
        name: str,
        details: dict[str, Any],
        rename: bool = False,
        id_: str | None = None,
    ) -> Entry:
        """Make a staged folder an entry, in one step. With `rename`, a taken name gets a number."""
        folder = self.root / f"{kind}s" / (id_ or staged.name)
        with self.lock():
            name = self.free_name(kind, name) if rename else name
            self.check_name(kind, name)
            needed = [details["dataset"]] if kind == "run" else details["made_from"]
            if not all((self.root / "datasets" / one).is_dir() for one in needed):
                raise UserError("The dataset was removed during training. Import it again.")
            created = datetime.now(UTC).isoformat()
            manifest = {"format": FORMAT_VERSION, "name": name.strip(), "created": created}
            manifest |= {key: value for key, value in details.items() if key not in manifest}
            (staged / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            for file in staged.iterdir():
                flush_to_disk(file)
            folder.parent.mkdir(exist_ok=True)
            patiently(lambda: staged.rename(folder))
            return self.find(kind, folder.name)

    def amend(self, entry: Entry, **details: object) -> Entry:
        """Change details that nothing else was computed from."""
        path = entry.folder / MANIFEST
        with self.lock():
            self.find(entry.kind, entry.id)
            with replacing(path) as temporary:
                manifest = json.loads(path.read_bytes()) | details
                temporary.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
                flush_to_disk(temporary)
            return self.find(entry.kind, entry.id)

    def remove(self, entry: Entry, with_runs: bool = False) -> None:
        """Delete a run, or a dataset and what was cached from it. This needs no free space."""
        with self.lock():
            going = [*self.dependants(entry), entry]
            runs = [one for one in going[:-1] if one.kind == "run"]
            if runs and not with_runs:
                raise UserError(
                    f"These runs need the dataset '{entry.name}': "
                    f"{', '.join(run.name for run in runs)}. Remove them first, or add --with-runs."
                )
            for folder in (one.folder for one in going if one.folder.exists()):
                patiently(partial(folder.rename, folder.with_name(_REMOVED + uuid4().hex)))
            removed = [
                folder for kind in KINDS for folder in self.root.glob(f"{kind}s/{_REMOVED}*")
            ]
            for folder in removed + self._unused_caches(going):
                shutil.rmtree(folder, ignore_errors=True)
            staging.delete_abandoned(self.root / "staging")

    def _unused_caches(self, gone: list[Entry]) -> list[Path]:
        """Also those that a kill or a damaged manifest has left without a dataset."""
        datasets = self.entries("dataset")
        in_use, ids = {one.details["fingerprint"] for one in datasets}, {one.id for one in datasets}
        for parts in self.root.glob(f"cache/*/{_MADE_FROM}"):
            awaited = all(one.details.get("fingerprint") != parts.parent.name for one in gone)
            if awaited and ids.issuperset(parts.read_text("utf-8", "replace").split(" ")):
                in_use.add(parts.parent.name)
        return [folder for folder in self.root.glob("cache/*") if folder.name not in in_use]
