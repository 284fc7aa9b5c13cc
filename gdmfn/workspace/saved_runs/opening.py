"""Opening a saved run. Nothing in it is trusted, and nothing is stored until all is checked."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from gdmfn.arrays import load_arrays
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.graph.layout import Layout
from gdmfn.settings import GraphChoice
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.manifest import FORMAT_VERSION
from gdmfn.workspace.saved_runs import checks, contents
from gdmfn.workspace.saved_runs.contents import About

# An encrypted zip raises RuntimeError, and so does JSON that is nested too deeply.
_DAMAGE = (*store.UNREADABLE, BadZipFile, zlib.error, EOFError, RuntimeError, IndexError)


def open_saved_run(workspace: Workspace, path: Path) -> Entry:
    """The run under the id that it had. If that is here already, nothing changes."""
    with path.open("rb") as file, workspace.lock("opening"), workspace.staging() as unpacked:
        try:
            with ZipFile(file) as archive:
                about = _about(archive)
                if (workspace.root / "runs" / about.run_id).exists():
                    return _already_here(workspace, about.run_id)
                checks.require(not (workspace.root / "datasets" / about.run_id).exists())
                _unpack(archive, unpacked)
            dataset = _dataset(about, unpacked)
            details, graph = _run(about, dataset, unpacked)
        except _DAMAGE as error:
            if isinstance(error, UserError):
                raise
            raise _damaged() from error
        stored = store.stored_copy(workspace, dataset) or _store_dataset(
            workspace, dataset, about.dataset_name, graph, unpacked
        )
        details |= {"dataset": stored.id, "from_a_file": True}
        name = _printable(about.run_name)
        return workspace.publish("run", unpacked / "run", name, details, True, about.run_id)


def _already_here(workspace: Workspace, id_: str) -> Entry:
    try:
        entry = workspace.find("run", id_)
        store.load_run_and_dataset(workspace, entry)
        if (entry.folder / store.MODEL).exists():
            store.load_model(entry)
    except UserError as error:
        raise UserError(
            f"This run is already here, but damaged. Remove it, with 'gdmfn remove {id_}', and "
            "open the file again."
        ) from error
    return entry


def _damaged() -> UserError:
    return UserError("This file is damaged, or is not a saved run. Ask for another copy of it.")


def _about(archive: ZipFile) -> About:
    members = archive.infolist()
    sizes = {one.filename: one.file_size for one in members}
    contents.check_size([len(members)], contents.MOST_FILES, "files")
    contents.check_size(sizes.values(), contents.MOST_BYTES, "bytes")
    described = [size for name, size in sizes.items() if name.endswith(".json")]
    contents.check_size(described, contents.MOST_JSON_BYTES, "bytes of JSON")
    # Only these two are unpacked a piece at a time, and never beyond the stated size.
    checks.require(all(one.compress_type in (ZIP_STORED, ZIP_DEFLATED) for one in members))
    checks.require(all(one.header_offset >= 0 for one in members))
    with archive.open(contents.ABOUT) as member:
        about = json.loads(member.read(contents.MOST_JSON_BYTES))
    if about["format"] > FORMAT_VERSION:
        raise UserError("This run was saved by a newer GDMFN. Upgrade GDMFN to open it.")
    checks.require(len(sizes) == len(members) and all(map(contents.is_member, sizes)))
    return About.model_validate(about)


def _unpack(archive: ZipFile, folder: Path) -> None:
    for name in archive.namelist():
        (folder / name).parent.mkdir(exist_ok=True)
        with archive.open(name) as member, (folder / name).open("wb") as copy:
            shutil.copyfileobj(member, copy)


def _dataset(about: About, unpacked: Path) -> Dataset:
    articles, posts, users = (
        checks.checked_table(table, unpacked / member)
        for table, member in contents.TABLE_MEMBERS.items()
    )
    dataset = Dataset(articles, posts, users, **about.dataset.model_dump())
    checks.check_dataset(dataset)
    if (layout := unpacked / contents.LAYOUT).exists():
        checks.check_layout(Layout(**load_arrays(layout)), len(dataset))
    return dataset


def _run(about: About, dataset: Dataset, unpacked: Path) -> tuple[dict[str, Any], GraphChoice]:
    """The details for its manifest, and the graph that its layout is of."""
    entry = Entry("run", about.run_id, about.run_name, "", about.run, unpacked / "run")
    try:
        run = store.load_run(entry, dataset)
        model = entry.folder / store.MODEL
        if model.exists() and contents.names_own_encoder(store.load_model(entry)):
            model.unlink()
    except UserError as error:
        raise _damaged() from error
    checks.check_run(run)
    # The validated fields, and any others as they came.
    summary = about.run["summary"] | run.summary.model_dump(mode="json")
    details = {"macro_f1": run.macro_f1, "summary": contents.without_own_models(summary)}
    return about.run | details, run.summary.graph


def _store_dataset(
    workspace: Workspace, dataset: Dataset, name: str, graph: GraphChoice, unpacked: Path
) -> Entry:
    """Its counts and fingerprint are worked out here. Its layout stays out of the shared cache."""
    with workspace.staging() as folder:
        details = store.write_dataset(dataset, folder) | {"from_a_file": True}
        if (layout := unpacked / contents.LAYOUT).exists():
            layout.rename(folder / store.layout_name(graph))
        return workspace.publish("dataset", folder, _printable(name), details, rename=True)


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)
