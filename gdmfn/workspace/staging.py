"""Folders of work in progress. Each is locked by its process, so a kill shows as a free lock."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock


@contextmanager
def new_folder(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    delete_abandoned(parent)
    folder = parent / uuid4().hex[:12]
    with _deleted_afterwards(folder):
        folder.mkdir()
        yield folder


def delete_abandoned(parent: Path) -> None:
    for folder in filter(Path.is_dir, parent.glob("*")):
        with suppress(OSError), _deleted_afterwards(folder):  # a held lock is an OSError too
            pass


@contextmanager
def _deleted_afterwards(folder: Path) -> Iterator[None]:
    lock = FileLock(folder.with_suffix(".lock"))
    lock.acquire(blocking=False)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
