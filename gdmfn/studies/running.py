"""Carrying out a study's arms. Each is stored as a run as soon as it ends, so a study resumes."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version

from gdmfn.devices import choose_device, small_steps
from gdmfn.errors import UserError, explain
from gdmfn.progress import Progress
from gdmfn.studies.membership import disband, enrol
from gdmfn.studies.plan import Arm, Study
from gdmfn.studies.pools import open_pool
from gdmfn.training.cross_validation import Pool, Training
from gdmfn.training.ground import Ground
from gdmfn.training.splits import make_folds
from gdmfn.views.extraction import Extractor
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Entry, Workspace


@dataclass
class Outcome:
    """An arm's stored `run`, or else its `error`. `study` is the name that it is listed under."""

    arm: Arm
    study: str
    place: int
    run: Entry | None = None
    error: str | None = None

    def figures(self) -> dict[str, object]:
        found = store.load_summary(self.run).figures() if self.run else {}
        run = self.run and self.run.name
        return {"on": self.arm.on, "arm": self.arm.name, "run": run, "error": self.error, **found}


def run_study(
    workspace: Workspace, study: Study, progress: Progress, ray_address: str | None = None
) -> list[Outcome]:
    return _Runner(workspace).run(study, progress, ray_address)


class _Runner:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._grounds: dict[str, tuple[Entry, Ground]] = {}

    def run(self, study: Study, progress: Progress, ray_address: str | None) -> list[Outcome]:
        surveying, extracting, training = progress.split([1, 1, 12])

        def usable(arm: Arm) -> list[str]:
            return [*self._extractor(arm).extract(surveying).features]

        arms, name = study.all_arms(usable), study.name or "study"
        several = len({arm.on for arm in arms}) > 1
        outcomes = [
            Outcome(arm, f"{name}: {arm.on}" if several else name, place)
            for place, arm in enumerate(arms)
        ]
        disband(self._workspace, [one.study for one in outcomes])
        groups: dict[tuple[str, str], list[Outcome]] = {}
        for one in outcomes:
            with _failing([one]):
                if run := self._finished(one.arm):
                    self._record(one, run)
                else:
                    # A graph that cannot be had must not fail the arms that share its network.
                    self._ground(one.arm)[1].smoother(one.arm.settings)
                    groups.setdefault((one.arm.on, one.arm.settings.training_key), []).append(one)
        if groups:
            device = arms[0].settings.device
            with open_pool(device if ray_address else choose_device(device), ray_address) as pool:
                self._extract([*groups.values()], extracting)
                with small_steps():
                    self._train(
                        [one for one in groups.values() if not one[0].error], pool, training
                    )
        return outcomes

    def _extract(self, groups: list[list[Outcome]], progress: Progress) -> None:
        """Into the cache, before the workers take the cores."""
        for group, part in zip(groups, progress.split([1] * len(groups)), strict=True):
            with _failing(group):
                if not (extractor := self._extractor(group[0].arm)).is_cached:
                    extractor.extract(part)

    def _train(self, groups: list[list[Outcome]], pool: Pool, progress: Progress) -> None:
        """Enough trainings are under way that no worker waits, and no more, to spare memory."""
        started: deque[tuple[list[Outcome], Training]] = deque()
        for group, part in zip(groups, progress.together([1] * len(groups)), strict=True):
            with _failing(group):
                variants = [one.arm.settings for one in group]
                training = Training(self._ground(group[0].arm)[1], variants, part)
                training.start(pool)
                started.append((group, training))
            while sum(len(one.units) for _, one in [*started][1:]) >= 2 * pool.workers:
                self._store(*started.popleft())
        while started:
            self._store(*started.popleft())

    def _store(self, group: list[Outcome], training: Training) -> None:
        with _failing(group):
            for one, run in zip(group, training.finish(), strict=True):
                dataset, name = self._ground(one.arm)[0], f"{one.study}: {one.arm.name}"
                self._record(one, store.save_run(self._workspace, run, dataset, name, rename=True))

    def _record(self, outcome: Outcome, run: Entry) -> None:
        outcome.run = enrol(self._workspace, run, outcome.study, outcome.place, outcome.arm.name)

    def _ground(self, arm: Arm) -> tuple[Entry, Ground]:
        if arm.on not in self._grounds:
            entry = store.dataset_to_train(self._workspace, arm.dataset, arm.test, arm.settings)
            dataset = store.load_dataset(entry)
            cache = self._workspace.cache(entry.details["fingerprint"])
            self._grounds[arm.on] = entry, Ground(dataset, make_folds(dataset, arm.settings), cache)
        return self._grounds[arm.on]

    def _extractor(self, arm: Arm) -> Extractor:
        ground = self._ground(arm)[1]
        return Extractor(ground.seen, arm.settings, ground.cache)

    def _finished(self, arm: Arm) -> Entry | None:
        """A run that this arm would only repeat: the same settings, program, models and files."""
        for run in self._workspace.runs_of(self._ground(arm)[0]):
            with suppress(UserError):  # a damaged run is trained again
                summary = store.load_summary(run)
                same = (summary.settings, summary.versions["gdmfn"]) == (
                    arm.settings,
                    version("gdmfn"),
                )
                own = not (run.from_a_file or summary.scoring) and summary.split != "fixed"
                if same and own and summary.view_keys == self._extractor(arm).keys:
                    return run
        return None


@contextmanager
def _failing(outcomes: list[Outcome]) -> Iterator[None]:
    """A failure is these arms' alone."""
    try:
        yield
        return
    except (UserError, OSError, MemoryError) as error:
        message = explain(error)
    except Exception as error:
        logging.getLogger("gdmfn").exception("%s failed", outcomes[0].arm.name)
        message = f"GDMFN hit a fault of its own ({error!r})."
    for one in outcomes:
        one.error = None if one.run else message
