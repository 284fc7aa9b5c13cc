"""Keeping a job's status file up to date."""

import time
from collections.abc import Callable
from contextlib import suppress

from gdmfn.jobs.job import Job, Status
from gdmfn.progress import Update

_SECONDS_BETWEEN_WRITES = 0.25
_CURVE_POINTS_KEPT = 1500


class Recorder:
    """A listener for `Progress`, which passes each update on to `also`."""

    def __init__(self, job: Job, also: Callable[[Update], None] | None = None) -> None:
        self.status, self._job, self._also = Status.of_process(), job, also
        self._written = self._began = time.monotonic()

    def __call__(self, update: Update) -> None:
        status, now = self.status, time.monotonic()
        due = update.stage != status.stage or now - self._written > _SECONDS_BETWEEN_WRITES
        status.stage, status.fraction = update.stage, update.fraction
        status.notice = update.notice or (status.notice if update.fraction else None)
        if update.epoch:
            # Networks train side by side, and each one's points must stay together.
            points = [*status.curve[-_CURVE_POINTS_KEPT:], update.epoch]
            order = {name: at for at, name in enumerate(dict.fromkeys(p.network for p in points))}
            status.curve = sorted(points, key=lambda point: order[point.network])
        if not update.fraction:
            self._began = now
        elif update.fraction > 0.03 and now - self._began > 2:
            status.seconds_left = (now - self._began) * (1 / update.fraction - 1)
        if due:
            self.write()
        if self._also:
            self._also(update)

    def write(self) -> None:
        # Work does not stop for a report that cannot be written: the next one may do.
        with suppress(OSError, ValueError):
            self._job.write_status(self.status)
        self._written = time.monotonic()
