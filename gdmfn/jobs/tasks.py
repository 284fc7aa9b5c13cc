"""The long tasks, as records that another process can carry out.

The engine is imported inside `run`, so that a page can describe a task without loading torch.
"""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from gdmfn.data.downloads import Download
from gdmfn.jobs.study_task import StudyTask
from gdmfn.progress import Progress
from gdmfn.settings import GraphChoice, Settings, Smoothing
from gdmfn.workspace.catalog import Entry, Workspace

# The paper's rule, carried on long enough for the layers to help and then harm.
_DEMO_SETTINGS = Settings(
    views=("words",), split="kfold", members=2, device="cpu", **Smoothing(layers=20).as_settings()
)


class ImportTask(BaseModel):
    kind: Literal["import"] = "import"
    paths: list[Path]
    name: str
    rename: bool = False
    within: str | None = None
    columns: Mapping[str, str | None] = {}
    labels: dict[str, str | None] = {}
    look_out_for: str | None = None

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        from gdmfn.data.readers import read_dataset
        from gdmfn.workspace.store import save_dataset

        if not self.rename:
            workspace.check_name("dataset", self.name)
        reading, saving = progress.split([9, 1])
        dataset = read_dataset(
            self.paths, reading, self.within, self.columns, self.labels, self.look_out_for
        )
        saving.report("Saving")
        return save_dataset(workspace, dataset, self.name, self.rename)


class DownloadTask(BaseModel):
    """Fetch a published dataset and import it. The archive is not kept."""

    kind: Literal["download"] = "download"
    download: Download
    name: str
    rename: bool = False
    # A cancelled job is killed and cannot tidy up, so it fetches into a folder that goes with it.
    folder: Path | None = None

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        from gdmfn.data.fetch import fetch

        if not self.rename:
            workspace.check_name("dataset", self.name)
        fetching, importing = progress.split([1, 1])
        with nullcontext(self.folder) if self.folder else workspace.staging() as folder:
            archive = fetch(self.download, folder, fetching)
            task = ImportTask(
                paths=[archive], name=self.name, rename=self.rename, within=self.download.within
            )
            return task.run(workspace, importing)


class TrainTask(BaseModel):
    kind: Literal["train"] = "train"
    dataset: str
    test: str | None = None
    settings: Settings
    name: str
    rename: bool = False

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        if not self.rename:
            workspace.check_name("run", self.name)
        progress.report("Starting")
        from gdmfn.training.splits import prepare_test
        from gdmfn.workspace.store import load_dataset, save_joined, save_run

        stored = workspace.find("dataset", self.dataset)
        tested = None if self.test is None else workspace.find("dataset", self.test)
        dataset, cache = load_dataset(stored), workspace.cache(stored.details["fingerprint"])
        if tested:
            dataset = prepare_test(dataset, load_dataset(tested), self.settings)
            cache = workspace.joint_cache(dataset.fingerprint, [stored.id, tested.id])
        from gdmfn.training.cross_validation import cross_validate

        run = cross_validate(dataset, self.settings, cache=cache, progress=progress)
        progress.report("Saving", 1)
        if tested:  # only now, so that a training which is stopped leaves no dataset behind
            stored = save_joined(workspace, dataset, stored, "+", tested)
        return save_run(workspace, run, stored, self.name, self.rename)


class OpenTask(BaseModel):
    """Bring in a run that was saved as one file."""

    kind: Literal["open"] = "open"
    path: Path

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        progress.report("Opening the saved run")
        from gdmfn.workspace.saved_runs.opening import open_saved_run

        return open_saved_run(workspace, self.path)


class ScoreTask(BaseModel):
    """Score a dataset with the `source` run, and store the result as a run."""

    kind: Literal["score"] = "score"
    source: str
    dataset: str
    same_users: bool | None = None
    name: str

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        progress.report("Starting")
        from gdmfn.training.prediction import score_articles
        from gdmfn.workspace.store import load_dataset, load_run_and_dataset, save_scored

        source, new = workspace.find("run", self.source), workspace.find("dataset", self.dataset)
        run = load_run_and_dataset(workspace, source)
        cache = workspace.cache(new.details["fingerprint"])
        scored = score_articles(run, load_dataset(new), self.same_users, cache, progress)
        progress.report("Saving", 1)
        return save_scored(workspace, scored, source, new, self.name, rename=True)


class LayoutTask(BaseModel):
    kind: Literal["layout"] = "layout"
    dataset: str
    graph: GraphChoice = GraphChoice()

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        from gdmfn.arrays import save_arrays
        from gdmfn.graph.layout import lay_out
        from gdmfn.graph.links import Links
        from gdmfn.workspace.store import layout_path, load_dataset

        stored = workspace.find("dataset", self.dataset)
        dataset = load_dataset(stored)
        progress.report("Linking the articles")
        layout = lay_out(dataset, Links.of(dataset, self.graph), progress)
        save_arrays(vars(layout), layout_path(workspace, stored, self.graph))
        return stored


class AnswersTask(BaseModel):
    """Tetrathlon's answers for every article of a dataset."""

    kind: Literal["answers"] = "answers"
    dataset: str

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        from gdmfn.arrays import save_arrays
        from gdmfn.tetrathlon.bulk import answer_all
        from gdmfn.tetrathlon.reader import open_reader
        from gdmfn.workspace.store import answers_path, load_dataset

        stored = workspace.find("dataset", self.dataset)
        dataset, path = load_dataset(stored), answers_path(workspace, stored)
        texts, titles = (
            one.fill_null("").to_list() for one in (dataset.texts, dataset.articles["title"])
        )
        save_arrays(vars(answer_all(open_reader(), texts, titles, path.parent, progress)), path)
        return stored


class DemoTask(BaseModel):
    kind: Literal["demo"] = "demo"

    def run(self, workspace: Workspace, progress: Progress) -> Entry:
        from gdmfn.data.demo import invent_dataset
        from gdmfn.workspace.store import save_dataset

        stored = _demo_dataset(workspace) or save_dataset(
            workspace, invent_dataset(), "demo", rename=True
        )
        drawing, training = progress.split([1, 9])
        LayoutTask(dataset=stored.id).run(workspace, drawing)
        task = TrainTask(dataset=stored.id, settings=_DEMO_SETTINGS, name="demo", rename=True)
        return demo_run(workspace) or task.run(workspace, training)


Task = Annotated[
    ImportTask
    | DownloadTask
    | TrainTask
    | OpenTask
    | ScoreTask
    | LayoutTask
    | AnswersTask
    | StudyTask
    | DemoTask,
    Field(discriminator="kind"),
]


def _demo_dataset(workspace: Workspace) -> Entry | None:
    """The oldest, since copies of it are invented too."""
    own = (one for one in reversed(workspace.entries("dataset")) if not one.from_a_file)
    return next((one for one in own if one.details["invented"]), None)


def demo_run(workspace: Workspace) -> Entry | None:
    dataset = _demo_dataset(workspace)
    for run in workspace.runs_of(dataset) if dataset else []:
        with suppress(ValidationError):  # a damaged run is not the demo
            settings = Settings.model_validate(run.details["summary"]["settings"])
            if settings == _DEMO_SETTINGS and not run.from_a_file:
                return run
    return None
