"""The process that carries out a job in the background."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from gdmfn.errors import UserError, explain
from gdmfn.jobs.job import Job
from gdmfn.jobs.recorder import Recorder
from gdmfn.jobs.runner import run_here
from gdmfn.progress import Progress
from gdmfn.workspace.catalog import Workspace


def work(job: Job) -> None:
    recorder = Recorder(job)
    status = recorder.status
    try:
        workspace = Workspace(job.folder.parent.parent)
        with workspace.lock("jobs"):  # so that the status which the launcher writes comes first
            status.directory = job.status().directory
            recorder.write()
        with suppress(FileNotFoundError):
            os.chdir(status.directory or ".")
        status.result, status.state = run_here(workspace, job.task, Progress(recorder)).id, "done"
    except (UserError, OSError, MemoryError) as error:
        status.error, status.state = explain(error), "failed"
    except Exception as error:
        status.error = f"GDMFN hit a fault of its own ({error!r}). The details are in {job.log}."
        status.state = "failed"
        raise
    finally:
        if status.state != "running":  # an interrupted job keeps its uploads
            job.write_ending(status)


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
