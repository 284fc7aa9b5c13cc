"""Making tables in another process, under a cap on memory and time.

A Parquet file or a workbook tells its decoder how much memory to take, and a false or huge figure
ends the process that believed it. Only JSON and Arrow columns come back; nothing is pickled.
"""

import atexit
import faulthandler
import io
import json
import os
import pkgutil
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, NamedTuple, cast

import polars as pl
import psutil

from gdmfn.errors import UserError

_SECONDS_BETWEEN_LOOKS = 0.02
_IDLE_BYTES = 250 * 10**6
_LENGTH_BYTES = 8


class Table(NamedTuple):
    about: dict[str, Any]
    columns: list[pl.Series]


class Cap(NamedTuple):
    memory: float
    seconds: float


class Stopped(Exception):
    """The worker went past its cap, or crashed."""


Maker = Callable[[str, bytes], list[Table]]
# Starting one takes longer than reading most files. Listed by parent, as a fork must not share.
_idle: dict[int, list["_Worker"]] = {}


def run_capped(make: Maker, name: str, content: bytes, cap: Cap) -> list[Table]:
    """`make(name, content)`, which must be a module's own function."""
    worker = _idle_worker() or _Worker()
    request = {"make": f"{make.__module__}:{make.__name__}", "name": name, "seconds": cap.seconds}
    reply = worker.answer(request, content, cap.memory)
    if 0 < worker.memory() < _IDLE_BYTES:
        _idle.setdefault(os.getpid(), []).append(worker)
    else:
        worker.stop()
    if isinstance(reply, Exception):
        raise reply
    return reply


class _Worker:
    def __init__(self) -> None:
        # It imports from where this process does, and never from the current folder on its own.
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._requests, self._replies = cast("list[IO[bytes]]", [child.stdin, child.stdout])
        # On Windows the child is only a launcher, so the worker says which process it is.
        try:
            self._process = psutil.Process(int(_receive(self._replies)))
        except EOFError as error:
            raise ChildProcessError("the process that reads it did not start") from error

    def answer(
        self, request: dict[str, Any], content: bytes, cap: float
    ) -> list[Table] | Exception:
        with ThreadPoolExecutor(1) as thread:
            exchange = thread.submit(self._exchange, request, content)
            try:
                while not wait([exchange], _SECONDS_BETWEEN_LOOKS).done:
                    if self.memory() > cap:
                        raise Stopped
                return exchange.result()
            except BaseException as error:
                self.stop()
                if isinstance(error, EOFError | OSError):
                    raise Stopped from error
                raise

    def memory(self) -> int:
        """0 once it has ended."""
        with suppress(psutil.Error):
            return self._process.memory_info().rss
        return 0

    def stop(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()
        self._child.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, request: dict[str, Any], content: bytes) -> list[Table] | Exception:
        _send(self._requests, json.dumps(request).encode())
        _send(self._requests, content)
        reply = json.loads(_receive(self._replies))
        if "refusal" in reply:
            return UserError(reply["refusal"])
        if "fault" in reply:
            return RuntimeError(reply["fault"])
        return [Table(about, [*map(self._column, names)]) for about, names in reply["tables"]]

    def _column(self, name: str) -> pl.Series:
        return pl.read_ipc_stream(_receive(self._replies)).to_series().alias(name)


def _idle_worker() -> _Worker | None:
    with suppress(LookupError):
        while not (worker := _idle[os.getpid()].pop()).memory():
            worker.stop()
        return worker
    return None


@atexit.register
def _stop_idle_workers() -> None:
    while worker := _idle_worker():
        worker.stop()


def _serve() -> None:
    """Until the parent closes the pipe, or dies."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    _send(replies, str(os.getpid()).encode())
    while True:
        request = json.loads(_receive(requests))
        # This timer ends the process even while a decoder holds the interpreter's lock.
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        _reply(replies, pkgutil.resolve_name(request["make"]), request["name"], _receive(requests))
        faulthandler.cancel_dump_traceback_later()


def _reply(pipe: IO[bytes], make: Maker, name: str, content: bytes) -> None:
    tables: list[Table] = []
    reply: dict[str, Any]
    try:
        tables = make(name, content)
        reply = {"tables": [(about, [one.name for one in columns]) for about, columns in tables]}
    except UserError as error:
        reply = {"refusal": str(error)}
    except MemoryError:
        raise
    except Exception:  # a fault of ours, for the parent to raise
        reply = {"fault": traceback.format_exc()}
    _send(pipe, json.dumps(reply).encode())
    for column in (column for table in tables for column in table.columns):
        column.alias("cells").to_frame().write_ipc_stream(stream := io.BytesIO())
        _send(pipe, stream.getvalue())


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    head = pipe.read(_LENGTH_BYTES)
    message = pipe.read(size := int.from_bytes(head))
    if len(head) + len(message) < _LENGTH_BYTES + size:
        raise EOFError
    return message
