"""The long tasks, as records that another process can carry out.

The engine is imported inside `run`, so that a page can describe a task without loading torch.
"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gdmfn.data.downloads import Download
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
    columns: dict[str, str | None] = {}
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
        from gdmfn.workspace.store import dataset_to_train, load_dataset, save_run

        stored = dataset_to_train(workspace, self.dataset, self.test, self.settings)
        from gdmfn.training.cross_validation import cross_validate

        cache = workspace.cache(stored.details["fingerprint"])
        run = cross_validate(load_dataset(stored), self.settings, cache=cache, progress=progress)
        progress.report("Saving", 1)
        return save_run(workspace, run, stored, self.name, self.rename)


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
        from gdmfn.workspace.store import load_dataset, load_run, save_scored

        source, new = workspace.find("run", self.source), workspace.find("dataset", self.dataset)
        run = load_run(source, load_dataset(workspace.find("dataset", source.details["dataset"])))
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
    ImportTask | DownloadTask | TrainTask | ScoreTask | LayoutTask | AnswersTask | DemoTask,
    Field(discriminator="kind"),
]


def _demo_dataset(workspace: Workspace) -> Entry | None:
    return next((one for one in workspace.entries("dataset") if one.details["invented"]), None)


def demo_run(workspace: Workspace) -> Entry | None:
    dataset = _demo_dataset(workspace)
    runs = workspace.runs_of(dataset) if dataset else []
    settings = (Settings.model_validate(run.details["summary"]["settings"]) for run in runs)
    return next(
        (run for run, one in zip(runs, settings, strict=True) if one == _DEMO_SETTINGS), None
    )
