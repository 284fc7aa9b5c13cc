"""Which processor trains."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from gdmfn.errors import UserError


def available_devices() -> list[str]:
    """The devices that this torch can use, best first."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    cuda = ["cuda", *gpus] if torch.cuda.is_available() else []
    mps = ["mps"] if torch.backends.mps.is_available() else []
    return [*cuda, *mps, "cpu"]


def choose_device(wanted: str) -> str:
    available = available_devices()
    if wanted == "auto":
        return available[0]
    if wanted not in available:
        raise UserError(
            f"The device '{wanted}' is not available here. Use auto or {' or '.join(available)}."
        )
    return wanted


@contextmanager
def small_steps() -> Iterator[None]:
    """For many small operations: one thread, and the caller's random numbers left as they were.

    Threads gain little on small tensors, and wait on each other ten times over as soon as another
    program takes a core. On one thread, results also do not depend on how many cores there are.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            yield
    finally:
        torch.set_num_threads(threads)
