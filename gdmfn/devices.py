"""Which processor trains."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TypeVar

import torch

from gdmfn.errors import UserError

Result = TypeVar("Result")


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
    """For many small operations: one thread each.

    Threads gain little on small tensors, and wait on each other ten times over as soon as another
    program takes a core. On one thread, results also do not depend on how many cores there are.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def side_by_side(device: str) -> int:
    """How many trainings of one thread each keep the device busy."""
    return torch.get_num_threads() if device == "cpu" else 1


def halving(size: int, attempt: Callable[[int], Result]) -> Result:
    """Try with half the batch size each time that the GPU runs out of memory."""
    while size > 1:
        try:
            return attempt(size)
        except torch.OutOfMemoryError:
            size //= 2
        # Only here, where the error no longer holds the attempt's tensors.
        torch.cuda.empty_cache()
    with gpu_memory_explained():
        return attempt(size)


@contextmanager
def gpu_memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError(
            "The GPU ran out of memory, and a smaller batch does not help. Close other programs "
            "that use it, use fewer views, or set the device to cpu."
        ) from None


def mixed_precision(device: str) -> AbstractContextManager[object]:
    """Matrix products at `fast_precision`, with weights and sums left in float32."""
    if fast_precision(device) == torch.float32:
        return nullcontext()
    return torch.autocast(device.partition(":")[0], torch.bfloat16)


def at_working_precision(values: torch.Tensor) -> torch.Tensor:
    """Under `mixed_precision`, for a result that autocast leaves in float32."""
    kind = values.device.type
    mixed = torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind)
    return values.bfloat16() if mixed else values


@cache
def fast_precision(device: str) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Elsewhere it is slower than float32."""
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities = torch.cpu.get_capabilities() if device == "cpu" else {}
        native = any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.bfloat16 if native else torch.float32
