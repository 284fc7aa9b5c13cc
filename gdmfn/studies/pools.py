"""Where a study's folds are trained: on local processes, or on Ray."""

import logging
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from importlib import import_module
from importlib.metadata import version
from threading import Thread
from typing import Any

import psutil

from gdmfn.devices import side_by_side, small_steps
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress
from gdmfn.studies.plan import LOCAL_RAY
from gdmfn.threads import Threads
from gdmfn.training.cross_validation import Pool

_BYTES_A_WORKER = 2e9
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_KILLED = (
    "A worker was killed, perhaps for lack of memory. Start the study again: it keeps the arms "
    "that are done. OMP_NUM_THREADS=1 makes it use one worker."
)


@contextmanager
def open_pool(device: str, ray_address: str | None) -> Iterator[Pool]:
    if ray_address:
        # Ray prints its news, and standard output is for results.
        with redirect_stdout(sys.stderr), _ray(ray_address) as ray:
            yield _Ray(ray, device)
        return
    workers = min(side_by_side(device), int(psutil.virtual_memory().available / _BYTES_A_WORKER))
    if workers <= 1:
        with Threads(1) as threads:
            yield threads
        return
    processes = _Processes(workers)
    try:
        yield processes
    finally:
        processes.executor().shutdown(kill_workers=True)


class _Processes:
    """Unlike the standard library's, loky's processes do not import the caller's script again."""

    def __init__(self, workers: int) -> None:
        from joblib.externals.loky import get_reusable_executor

        self.workers = workers
        self.executor = partial(
            get_reusable_executor,
            workers,
            timeout=None,
            initializer=_end_with,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )
        # They load torch while the views are being made.
        self.executor().submit(int)

    def submit(self, work: Callable[..., Any], *arguments: Any, progress: Progress) -> Future[Any]:
        return _unpacked(self.executor().submit(_alone, work, *arguments))


class _Ray:
    """The features travel through Ray's object store, so a worker needs only GDMFN installed.

    They go as bytes, both ways, or Ray would hand torch read-only arrays.
    """

    def __init__(self, ray: Any, device: str) -> None:
        resources = ray.cluster_resources()
        gpus = 0 if device == "cpu" else int(resources.get("GPU", 0))
        self.workers, self._ray = max(1, gpus or int(resources.get("CPU", 1))), ray
        self._task = ray.remote(num_cpus=1, num_gpus=min(gpus, 1), max_retries=3)(_on_ray)
        self._sent: tuple[object, object] = None, None

    def submit(self, work: Callable[..., Any], *arguments: Any, progress: Progress) -> Future[Any]:
        shared, *others = arguments
        if self._sent[0] is not shared:
            self._sent = shared, self._ray.put(pickle.dumps(shared))
        return _unpacked(self._task.remote(version("gdmfn"), work, self._sent[1], *others).future())


@contextmanager
def _ray(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL_RAY:
        # Ray runs code for whoever reaches its ports. This keeps them on loopback, on any system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        ray = import_module("ray")
    except ImportError:
        raise UserError(
            'Ray is not installed. In GDMFN\'s folder, run: pip install ".[ray]"'
        ) from None
    if ray.is_initialized():
        yield ray
        return
    own = {"include_dashboard": False} if address == LOCAL_RAY else {}
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **own)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise UserError(f"No Ray cluster could be used at '{address}': {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _unpacked(remote: Future[Any]) -> Future[Any]:
    """The same result, or the error as it was raised in the worker."""
    local: Future[Any] = Future()
    local.set_running_or_notify_cancel()

    def settle(done: Future[Any]) -> None:
        try:
            local.set_result(pickle.loads(done.result()))
        except BrokenExecutor:
            local.set_exception(UserError(_KILLED))
        except BaseException as error:
            local.set_exception(getattr(error, "cause", error))

    remote.add_done_callback(settle)
    return local


def _alone(work: Callable[..., Any], *arguments: Any) -> bytes:
    with small_steps():
        return pickle.dumps(work(*arguments, SILENT))


def _on_ray(expected: str, work: Callable[..., Any], shared: bytes, *others: Any) -> bytes:
    if (found := version("gdmfn")) != expected:
        raise UserError(f"A Ray worker has GDMFN {found}. Install {expected} on every machine.")
    return _alone(work, pickle.loads(shared), *others)


def _end_with(parent: int) -> None:
    """A study that is killed must not leave its workers behind."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
