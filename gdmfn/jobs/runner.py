"""Starting jobs, in the background or in this process, and carrying them out."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from uuid import uuid4

from filelock import Timeout

from gdmfn.errors import UserError, explain
from gdmfn.jobs.job import Job, Status
from gdmfn.jobs.tasks import Task
from gdmfn.progress import Progress, Update
from gdmfn.workspace.catalog import Entry, Workspace

_SECONDS_BETWEEN_WRITES = 0.25
_ENDED_JOBS_KEPT = 20
_CURVE_POINTS_KEPT = 1500


def jobs(workspace: Workspace) -> list[Job]:
    """Newest first."""
    statuses = sorted(workspace.root.glob("jobs/*/status.json"), reverse=True)
    return [job for path in statuses if (job := Job(path.parent)).is_readable()]


def remove(workspace: Workspace, entry: Entry, with_runs: bool) -> None:
    """Not while a job uses it: that would write its cache again."""
    for job in jobs(workspace):
        used = getattr(job.task, "dataset", None), getattr(job.task, "test", None)
        if entry.id in used and job.status().state == "running":
            raise UserError(f"A job is using '{entry.name}'. Wait for it, or cancel it in the app.")
    workspace.remove(entry, with_runs)


def new_job(workspace: Workspace) -> Job:
    """An empty job, which nothing lists until it starts."""
    job = Job(workspace.root / "jobs" / f"{time.time_ns()}-{uuid4().hex[:6]}")
    job.folder.mkdir(parents=True)
    return job


def submit(workspace: Workspace, task: Task, job: Job | None = None) -> Job:
    """Start the task in a process of its own, unless the same work is already running."""
    work = task.model_dump(exclude={"name"})
    with workspace.lock("jobs"):
        for age, other in enumerate(jobs(workspace)):
            if other.status().state == "running":
                if other.task.model_dump(exclude={"name"}) == work:
                    return other
            elif age >= _ENDED_JOBS_KEPT:
                shutil.rmtree(other.folder, ignore_errors=True)
        job = job or new_job(workspace)
        job.write_task(task)
        with job.log.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(job.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        job.write_status(Status.of_process(process.pid))
        return job


def run_here(workspace: Workspace, task: Task, progress: Progress) -> Entry:
    """Carry out the task in this process, taking its turn with those in the background."""
    with turn(workspace, progress) if task.kind in ("train", "score", "answers") else nullcontext():
        return task.run(workspace, progress)


@contextmanager
def turn(workspace: Workspace, progress: Progress) -> Iterator[None]:
    """One heavy job at a time: two would share the cores, and both be slower for it."""
    lock = workspace.lock("processor")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.announce("Waiting for another job to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class _Recorder:
    """Keeps a background job's status file up to date."""

    def __init__(self, job: Job) -> None:
        self.job, self.status = job, Status.of_process()
        self._written = self._began = time.monotonic()

    def __call__(self, update: Update) -> None:
        status, now = self.status, time.monotonic()
        due = update.stage != status.stage or now - self._written > _SECONDS_BETWEEN_WRITES
        status.stage, status.fraction = update.stage, update.fraction
        status.notice = update.notice or (status.notice if update.fraction else None)
        if update.epoch:
            status.curve = [*status.curve[-_CURVE_POINTS_KEPT:], update.epoch]
        if not update.fraction:
            self._began = now
        elif update.fraction > 0.03 and now - self._began > 2:
            status.seconds_left = (now - self._began) * (1 / update.fraction - 1)
        if due:
            # Windows refuses to replace a file that a page is reading; the next update will do.
            with suppress(PermissionError):
                self.job.write_status(status)
            self._written = now


def _work(job: Job) -> None:
    workspace = Workspace(job.folder.parent.parent)
    with workspace.lock("jobs"):  # so that the first status, which `submit` writes, comes first
        recorder = _Recorder(job)
    status = recorder.status
    try:
        status.result, status.state = run_here(workspace, job.task, Progress(recorder)).id, "done"
    except (UserError, OSError, MemoryError) as error:
        status.error, status.state = explain(error), "failed"
    except Exception as error:
        status.error = f"GDMFN hit a fault of its own ({error!r}). The details are in {job.log}."
        status.state = "failed"
        raise
    finally:
        shutil.rmtree(job.uploads, ignore_errors=True)
        job.write_status(status)


if __name__ == "__main__":
    _work(Job(Path(sys.argv[1])))
