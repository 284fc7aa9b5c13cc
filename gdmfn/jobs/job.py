"""A job is a task and its status, kept in a folder so that it outlives any tab or server."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel, TypeAdapter

from gdmfn.files import replacing
from gdmfn.jobs.tasks import Task
from gdmfn.progress import Epoch

_TASK: TypeAdapter[Task] = TypeAdapter(Task)


class Status(BaseModel):
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    stage: str = "Starting"
    fraction: float = 0.0
    seconds_left: float | None = None
    notice: str | None = None
    curve: list[Epoch] = []
    result: str | None = None  # the id of the dataset or run that was made
    error: str | None = None
    dismissed: bool = False
    # Process ids are reused, so the start time is part of the identity.
    pid: int
    pid_started: float

    @classmethod
    def of_process(cls, pid: int | None = None) -> "Status":
        process = psutil.Process(pid)
        return cls(pid=process.pid, pid_started=process.create_time())

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.pid_started) < 2
            if same and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def uploads(self) -> Path:
        """Files that belong to the job, and go when it ends."""
        return self.folder / "uploads"

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @cached_property
    def task(self) -> Task:
        return _TASK.validate_json((self.folder / "task.json").read_bytes())

    def write_task(self, task: Task) -> None:
        (self.folder / "task.json").write_bytes(_TASK.dump_json(task))

    def is_readable(self) -> bool:
        """A power cut can leave a job's files empty."""
        try:
            return bool(self.task and self._read_status())
        except (FileNotFoundError, ValueError):
            return False

    def status(self) -> Status:
        status = self._read_status()
        if status.state == "running" and not status.process():
            # It may have finished between the two looks.
            status = self._read_status()
            if status.state == "running":
                status.state = "interrupted"
        return status

    def write_status(self, status: Status) -> None:
        with replacing(self.folder / "status.json") as temporary:
            temporary.write_bytes(status.model_dump_json().encode())

    def cancel(self) -> None:
        """Stop at once. Results are published in one step, so none is left half-stored."""
        if (status := self.status()).state != "running":
            return
        if process := status.process():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        deadline = time.monotonic() + 10
        while status.process() and time.monotonic() < deadline:
            time.sleep(0.02)
        if (status := self.status()).state == "interrupted":
            self.write_status(status.model_copy(update={"state": "cancelled"}))
        shutil.rmtree(self.uploads, ignore_errors=True)

    def dismiss(self) -> None:
        """Mark an ended job's message as read."""
        self.write_status(self.status().model_copy(update={"dismissed": True}))

    def _read_status(self) -> Status:
        return Status.model_validate_json((self.folder / "status.json").read_bytes())
