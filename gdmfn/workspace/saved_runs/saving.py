"""Writing a saved run."""

from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.manifest import FORMAT_VERSION
from gdmfn.workspace.saved_runs import contents
from gdmfn.workspace.saved_runs.contents import About, DatasetFacts
from gdmfn.workspace.sharing import without_folders


def write_saved_run(workspace: Workspace, run: Entry, out: Path | IO[bytes]) -> None:
    dataset = workspace.find("dataset", run.details["dataset"])
    # Opened first, so that a damaged one is found here and not by whoever gets the file.
    graph = store.load_run(run, store.load_dataset(dataset)).summary.graph
    files = {f"run/{path.name}": path for path in sorted(run.folder.iterdir())}
    if (run.folder / store.MODEL).exists() and contents.names_own_encoder(store.load_model(run)):
        del files[f"run/{store.MODEL}"]
    for table, member in contents.TABLE_MEMBERS.items():
        files[member] = dataset.folder / f"{table}.parquet"
    if layout := store.layout_file(workspace, dataset, graph):
        files[contents.LAYOUT] = layout
    files = {name: path for name, path in files.items() if contents.is_member(name)}
    sizes = [path.stat().st_size for path in files.values()]
    contents.check_size(sizes, contents.MOST_BYTES, "bytes")
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(contents.ABOUT, _about(run, dataset).model_dump_json(indent=1))
        for name, path in files.items():
            archive.write(path, name)


def _about(run: Entry, dataset: Entry) -> About:
    summary = contents.without_own_models(run.details["summary"])
    summary["left_out"] = {view: without_folders(why) for view, why in summary["left_out"].items()}
    return About(
        format=FORMAT_VERSION,
        run_id=run.id,
        run_name=run.name,
        run=run.details | {"summary": summary},
        dataset_name=dataset.name,
        dataset=DatasetFacts.model_validate(dataset.details),
    )
