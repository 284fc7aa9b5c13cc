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


def fast_precision(device: str) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Elsewhere it is slower than float32."""
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities = torch.cpu.get_capabilities() if device == "cpu" else {}
        native = any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.bfloat16 if native else torch.float32
