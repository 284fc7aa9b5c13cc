"""Which processor trains."""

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
