"""A class in the lab of a read-only server, as clients of Streamlit's own protocol.

python -m benchmarks.visitors [RUN]
"""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.live_app import GDMFN, serving
from benchmarks.measuring import gigabytes_of
from gdmfn.workspace.catalog import Workspace

_VISITORS, _CHANGES, _SECONDS_BETWEEN = 30, 10, (2, 8)


def opened(address: str) -> ClientConnection:
    stream = address.replace("http", "ws", 1) + "/_stcore/stream"
    return connect(stream, max_size=None, compression=None, proxy=None)


def ask(connection: ClientConnection, run: str, coupling: float) -> float:
    """Seconds until the page is whole. It must show that coupling, and no error."""
    request, start, shown = BackMsg(), time.perf_counter(), []
    request.rerun_script.page_name = "lab"
    request.rerun_script.query_string = f"run={run}&coupling={coupling}&layers=20"
    connection.send(request.SerializeToString())
    while not (message := ForwardMsg.FromString(connection.recv(decode=False))).HasField(
        "script_finished"
    ):
        element = message.delta.new_element
        if element.WhichOneof("type") in ("exception", "alert"):
            raise RuntimeError(f"A visitor was shown: {element}")
        if element.slider.label == "Coupling":
            shown = [*element.slider.raw_value]
    if shown != [f"{coupling:g}"]:
        raise RuntimeError(f"A visitor asked for the coupling {coupling}, and was shown {shown}.")
    return time.perf_counter() - start


def visit(
    address: str, run: str, arrival: Barrier, changes: int, pause: float, visitor: int
) -> list[float]:
    """All open one link at the same moment. Then each tries couplings that nobody else does."""
    rng = random.Random(visitor)
    with opened(address) as connection:
        arrival.wait()
        seconds = [ask(connection, run, 0.05)]
        for change in range(changes):
            time.sleep(pause * rng.uniform(*_SECONDS_BETWEEN))
            seconds.append(ask(connection, run, (1 + visitor * changes + change) / 1000))
    return seconds


def class_visit(
    address: str, run: str, visitors: int, changes: int, pause: float = 1
) -> np.ndarray:
    """(visitors, 1 + changes), in seconds."""
    with ThreadPoolExecutor(visitors) as pool:
        one = partial(visit, address, run, Barrier(visitors), changes, pause)
        return np.array([*pool.map(one, range(visitors))])


if __name__ == "__main__":
    workspace = Workspace()
    shared = [workspace.find("run", name).id for name in sys.argv[1:]]
    command = [*GDMFN, "app", "--read-only", *(f"--share={one}" for one in shared), "--port"]
    with serving(workspace.root, command) as address:
        for run in ("demo", *shared):
            class_visit(address, run, 1, 0)
            seconds = class_visit(address, run, _VISITORS, _CHANGES)
            for name, part in (("all at once", seconds[:, 0]), ("then changes", seconds[:, 1:])):
                median, slow = np.percentile(part, [50, 95])
                print(f"{run}, {name}: median {median:.2f} s, 95th percentile {slow:.2f} s")
            print(f"server: {sum(map(gigabytes_of, psutil.Process().children())):.2f} GB")
