"""Carrying out a study's arms. Each is stored as a run as soon as it ends, so a study resumes."""

import logging
from dataclasses import dataclass
from importlib.metadata import version

from gdmfn.errors import UserError, explain
from gdmfn.jobs.runner import run_here, turn
from gdmfn.jobs.tasks import TrainTask
from gdmfn.progress import Progress
from gdmfn.studies.baseline_arms import score_baseline
from gdmfn.studies.plan import Arm
from gdmfn.training.summary import RunSummary, Scores
from gdmfn.views.extraction import Extractor
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace


@dataclass(frozen=True)
class Outcome:
    """The stored `run` and its `summary`, or a baseline's `scores`, or else the `error`."""

    arm: Arm
    run: Entry | None = None
    summary: RunSummary | None = None
    scores: Scores | None = None
    error: str | None = None

    def figures(self) -> dict[str, object]:
        found = self.summary.figures() if self.summary else {}
        found |= self.scores.model_dump() if self.scores else {}
        run = self.run and self.run.name
        return {"on": self.arm.on, "arm": self.arm.name, "run": run, "error": self.error, **found}


def run_study(
    workspace: Workspace, study: str, arms: list[Arm], progress: Progress
) -> list[Outcome]:
    for name in {name for arm in arms for name in (arm.dataset, arm.test) if name}:
        workspace.find("dataset", name)
    outcomes, several = [], len({arm.on for arm in arms}) > 1
    for arm, part in zip(arms, progress.split([1] * len(arms)), strict=True):
        name = f"{study}: {arm.on}: {arm.name}" if several else f"{study}: {arm.name}"
        try:
            outcomes.append(_run_arm(workspace, arm, name, part))
        except (UserError, OSError, MemoryError) as error:
            outcomes.append(Outcome(arm, error=explain(error)))
        except Exception as error:
            logging.getLogger("gdmfn").exception("%s failed", name)
            outcomes.append(Outcome(arm, error=f"GDMFN hit a fault of its own ({error!r})."))
    return outcomes


def _run_arm(workspace: Workspace, arm: Arm, name: str, progress: Progress) -> Outcome:
    dataset = store.dataset_to_train(workspace, arm.dataset, arm.test, arm.settings)
    if arm.baseline:
        data, cache = store.load_dataset(dataset), workspace.cache(dataset.details["fingerprint"])
        with turn(workspace, progress):
            scores = score_baseline(arm.baseline, data, arm.settings, cache, progress)
        return Outcome(arm, scores=scores)
    if not (run := _finished(workspace, dataset, arm)):
        progress.announce(f"Training {name}")
        task = TrainTask(dataset=dataset.id, settings=arm.settings, name=name, rename=True)
        run = run_here(workspace, task, progress)
    return Outcome(arm, run, store.load_summary(run))


def _finished(workspace: Workspace, dataset: Entry, arm: Arm) -> Entry | None:
    """A run that this arm would only repeat: the same settings, program, models and files."""
    for run in workspace.runs_of(dataset):
        summary = store.load_summary(run)
        same = summary.settings == arm.settings and summary.versions["gdmfn"] == version("gdmfn")
        if same and summary.split != "fixed":
            extractor = Extractor(store.load_dataset(dataset), arm.settings)
            if summary.view_keys == extractor.keys:
                return run
    return None
