"""A job is a task and its status, kept in a folder so that it outlives any tab or server."""

import json
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel, TypeAdapter

from gdmfn.files import patiently, replacing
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
    foreground: bool = False  # a command is carrying it out, in a terminal
    directory: Path | None = None  # where that command's relative paths start
    # Process ids are reused, so the start time is part of the identity.
    pid: int = 0
    pid_started: float = 0.0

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
        """Files that belong to the job, and stay only while it can be started again."""
        return self.folder / "uploads"

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @cached_property
    def task(self) -> Task:
        return _TASK.validate_python(json.loads((self.folder / "task.json").read_bytes()))

    def write_task(self, task: Task) -> None:
        (self.folder / "task.json").write_text(_as_json(task), encoding="utf-8")

    def has_task(self) -> bool:
        """A power cut can leave a job's files empty."""
        try:
            return bool(self.task)
        except (OSError, ValueError):
            return False

    def does_the_same_as(self, task: Task) -> bool:
        return _as_json(self.task, "name") == _as_json(task, "name")

    def concerns(self, id_: str) -> bool:
        """Whether the task names that dataset or run, in any of its fields, or made it."""
        return json.dumps(id_) in _as_json(self.task, "name") or self.status().result == id_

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

    def write_ending(self, status: Status) -> None:
        shutil.rmtree(self.uploads, ignore_errors=True)
        status = status.model_copy(update={"curve": []})
        try:
            self.write_status(status)
        except OSError:
            # A full disk still has the room that the last status took.
            (self.folder / "status.json").write_bytes(status.model_dump_json().encode())

    def cancel(self) -> None:
        """Stop at once. Results are published in one step, so none is left half-stored."""
        if (status := self.status()).state != "running":
            return
        if process := status.process():
            with suppress(psutil.NoSuchProcess):
                # On Windows a virtual environment's Python starts the real one as its child.
                for one in (*process.children(recursive=True), process):
                    one.kill()
        deadline = time.monotonic() + 10
        while status.process() and time.monotonic() < deadline:
            time.sleep(0.02)
        if (status := self.status()).state == "interrupted" and not status.dismissed:
            self.write_ending(status.model_copy(update={"state": "cancelled"}))

    def dismiss(self) -> None:
        """Mark an ended job's message as read, and give up starting it again."""
        if (status := self.status()).state != "running" and not status.dismissed:
            self.write_ending(status.model_copy(update={"dismissed": True}))

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read_status(self) -> Status:
        try:
            return Status.model_validate_json(patiently((self.folder / "status.json").read_bytes))
        except FileNotFoundError:
            return Status(state="interrupted", dismissed=True)
        except ValueError:
            return Status(state="interrupted")


def _as_json(task: Task, *without: str) -> str:
    # Pydantic's own writer refuses file names that are not valid Unicode.
    return json.dumps(task.model_dump(exclude=set(without)), default=str)
