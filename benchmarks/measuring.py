"""Timing commands and calls."""

import os
import subprocess
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from benchmarks.live_app import GDMFN


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measured(*command: object, home: Path | None = None) -> Measured:
    """Memory is the peak of the process and its children together."""
    environment = os.environ | ({"GDMFN_HOME": str(home)} if home else {})
    start, peak = time.perf_counter(), 0.0
    with TemporaryFile() as output:
        process = psutil.Popen([*map(str, command)], env=environment, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, gigabytes_of(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, [*map(str, command)])
        output.seek(0)
        return Measured(seconds, peak, output.read())


def gigabytes_of(process: psutil.Process) -> float:
    return sum(one.memory_info().rss for one in (process, *process.children(recursive=True))) / 1e9


def gdmfn(home: Path, *arguments: object) -> Measured:
    return measured(*GDMFN, *arguments, home=home)


def seconds_of(call: Callable[[], object], repeats: int = 1) -> float:
    """The best of so many."""
    return min(timeit.repeat(call, number=1, repeat=repeats))
