"""Starting jobs, in the background or in this process, and tidying up after them."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import Timeout

from gdmfn.errors import UserError
from gdmfn.jobs.job import Job, Status
from gdmfn.jobs.recorder import Recorder
from gdmfn.jobs.tasks import Task
from gdmfn.progress import Progress
from gdmfn.workspace.catalog import Entry, Workspace

_HEAVY = ("train", "score", "answers", "study")
_ENDED_JOBS_KEPT = 20
_NEVER_STARTED_AFTER_SECONDS = 600

# A job must survive Ctrl+C in the server's terminal, and the closing of that terminal.
_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}


def jobs(workspace: Workspace) -> list[Job]:
    """Newest first."""
    statuses = sorted(workspace.root.glob("jobs/*/status.json"), reverse=True)
    return [job for path in statuses if (job := Job(path.parent)).has_task()]


def remove(workspace: Workspace, entry: Entry, with_runs: bool) -> None:
    """Delete an entry and the records of its jobs, unless one of those is running."""
    with workspace.lock("jobs"):
        going = [entry, *workspace.dependants(entry)]
        theirs = [job for job in jobs(workspace) if any(job.concerns(one.id) for one in going)]
        if any(job.status().state == "running" for job in theirs):
            raise UserError(f"A job is using '{entry.name}'. Wait for it, or cancel it in the app.")
        workspace.remove(entry, with_runs)
        for job in theirs:
            job.delete()
        _tidy(workspace)


def new_job(workspace: Workspace) -> Job:
    """An empty job, which nothing lists until it starts."""
    job = Job(workspace.root / "jobs" / f"{time.time_ns()}-{uuid4().hex[:6]}")
    job.folder.mkdir(parents=True)
    return job


def submit(workspace: Workspace, task: Task, job: Job | None = None) -> Job:
    """Start the task in a process of its own, unless the same work is already running."""
    with workspace.lock("jobs"):
        for other in jobs(workspace):
            if other.does_the_same_as(task) and other.status().state == "running":
                return other
        _tidy(workspace, task)
        job = job or new_job(workspace)
        try:
            job.write_task(task)
            _launch(job)
        except OSError:  # on a full disk, its uploads must not keep the last of the room
            job.delete()
            raise
        return job


def restart(workspace: Workspace, job: Job) -> None:
    """Start an interrupted job again, with its uploads, unless another tab already has."""
    with workspace.lock("jobs"):
        if (status := job.status()).state == "interrupted" and not status.dismissed:
            _launch(job, status.directory)


def run_in_foreground(workspace: Workspace, task: Task, progress: Progress) -> Entry:
    """Carry out the task here, as a job that the app shows. Only a kill leaves its record."""
    with workspace.lock("jobs"):
        _tidy(workspace, task)
        job = new_job(workspace)
        job.write_task(task)
        recorder = Recorder(job, also=progress.listener)
        recorder.status.foreground, recorder.status.directory = True, Path.cwd()
        recorder.write()
    try:
        return run_here(workspace, task, Progress(recorder))
    finally:
        job.delete()


def run_here(workspace: Workspace, task: Task, progress: Progress) -> Entry:
    """Carry out the task in this process, taking its turn with those in the background."""
    with turn(workspace, progress) if task.kind in _HEAVY else nullcontext():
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


def _launch(job: Job, directory: Path | None = None) -> None:
    with job.log.open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "gdmfn.jobs.worker", str(job.folder)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **_DETACHED,
        )
    job.write_status(Status.of_process(process.pid).model_copy(update={"directory": directory}))


def _tidy(workspace: Workspace, repeated: Task | None = None) -> None:
    """Delete old jobs, those that never started, and interrupted ones that are being repeated."""
    listed = jobs(workspace)
    for age, job in enumerate(listed):
        status = job.status()
        if status.state == "interrupted" and not status.dismissed:
            if repeated and job.does_the_same_as(repeated):
                job.delete()
        elif status.state != "running" and age >= _ENDED_JOBS_KEPT:
            job.delete()
    for job in {Job(folder) for folder in workspace.root.glob("jobs/*")}.difference(listed):
        with suppress(FileNotFoundError):
            if time.time() - job.folder.stat().st_mtime > _NEVER_STARTED_AFTER_SECONDS:
                job.delete()
