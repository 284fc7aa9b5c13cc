"""Work on several cores within one process, which stops when its caller does."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from typing import Any, Self, TypeVar

from gdmfn.progress import Progress, Update

Result = TypeVar("Result")


class Threads:
    """A context. Work that is still running when it ends is stopped at its next report."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._executor, self._ended = ThreadPoolExecutor(workers), Event()

    def submit(
        self, work: Callable[..., Result], *arguments: Any, progress: Progress
    ) -> Future[Result]:
        def listen(update: Update) -> None:
            if self._ended.is_set():
                raise CancelledError
            progress.hear(update)

        return self._executor.submit(work, *arguments, replace(progress, listener=listen))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._ended.set()
        self._executor.shutdown(cancel_futures=True)
