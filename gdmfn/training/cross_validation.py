"""Training every fold and seed, side by side."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol

from gdmfn.data.dataset import Dataset
from gdmfn.devices import choose_device, gpu_memory_explained, side_by_side, small_steps
from gdmfn.progress import SILENT, Progress
from gdmfn.settings import Settings
from gdmfn.threads import Threads
from gdmfn.training.baselines import SEEDED
from gdmfn.training.fold import FittedFold, fit_fold
from gdmfn.training.gathering import gather
from gdmfn.training.ground import Ground
from gdmfn.training.new_events import event_gap
from gdmfn.training.outside import outside_logits, outside_table
from gdmfn.training.run import Run
from gdmfn.training.splits import FixedFolds, make_folds
from gdmfn.views.extraction import Extractor

# In the units of `View.cost`, so that the progress bar moves evenly.
_FOLD_COST = 2.5
# More would only wait for each other's Python.
_MOST_THREADS = 4


class Pool(Protocol):
    """Threads, processes or a cluster. Only threads pass `progress` on."""

    workers: int

    def submit(
        self, work: Callable[..., FittedFold], *arguments: Any, progress: Progress
    ) -> Future[FittedFold]: ...


def cross_validate(
    dataset: Dataset,
    settings: Settings,
    fixed_folds: FixedFolds | None = None,
    cache: Path | None = None,
    progress: Progress = SILENT,
) -> Run:
    workers = min(side_by_side(choose_device(settings.device)), _MOST_THREADS)
    ground = Ground(dataset, make_folds(dataset, settings, fixed_folds), cache)
    training = Training(ground, [settings], progress)
    # liblinear's random numbers are global, so baselines would not repeat on several threads.
    with small_steps(), Threads(1 if settings.baseline else workers) as pool:
        training.start(pool)
        return training.finish()[0]


class Training:
    """Runs of `variants` that differ only in what follows training. This extracts the views."""

    def __init__(self, ground: Ground, variants: Sequence[Settings], progress: Progress) -> None:
        started, settings = time.perf_counter(), variants[0]
        repeats = not (settings.probabilities or settings.baseline) or settings.baseline in SEEDED
        self._ground, seeds = ground, settings.seeds if repeats else 1
        self.units = [
            (fold, seed) for seed in range(seeds) for fold in range(len(ground.folds.names))
        ]
        extractor = Extractor(ground.seen, settings, ground.cache)
        costs = sum(extractor.costs), 0, _FOLD_COST * len(self.units)
        extracting, preparing, self._progress = progress.split(costs)
        brought = outside_table(ground, settings, extractor.keys)
        given = outside_logits(ground, brought) if brought and settings.probabilities else None
        with gpu_memory_explained():
            self._views = extractor.extract(extracting)
            preparing.report("Preparing for articles with few posts or none")
            self._material = ground.material(variants, self._views, given, preparing)
        self._unvouched = bool(brought and not brought.by_fold)
        self._parts: list[Progress] = []
        self._futures: list[Future[FittedFold]] = []
        self._workers, self._seconds = 1, time.perf_counter() - started

    def start(self, pool: Pool) -> None:
        self._workers = min(pool.workers, len(self.units))
        self._parts = self._progress.together([1] * len(self.units))
        for (fold, seed), part in zip(self.units, self._parts, strict=True):
            self._futures.append(pool.submit(fit_fold, self._material, fold, seed, progress=part))

    def finish(self) -> list[Run]:
        """Wait for the folds, and give a run for each variant."""
        ground, material = self._ground, self._material
        try:
            # Meanwhile.
            findings, gap = ground.findings, event_gap(material.testing.features, ground)
            fitted = []
            for future, part in zip(self._futures, self._parts, strict=True):
                fitted.append(future.result())
                part.report(f"Trained {len(fitted)} of {len(self.units)} folds", 1)
        finally:
            for future in self._futures:
                future.cancel()
        folds = len(ground.folds.names)
        by_seed = [fitted[start : start + folds] for start in range(0, len(fitted), folds)]
        runs = []
        for variant in range(len(material.variants)):
            seconds = sum(one.seconds[variant] for one in fitted)
            facts = {
                "findings": findings,
                "event_gap": gap,
                "may_have_seen_test_labels": self._unvouched,
                "seconds": self._seconds + seconds / self._workers,
                "fitting_seconds": seconds,
            }
            runs.append(gather(ground, material, variant, self._views, by_seed, facts))
        return runs
