"""Noticing a GPU that this torch cannot use."""

import shutil
import subprocess
from contextlib import suppress
from functools import cache

import torch

from gdmfn.devices import available_devices


@cache
def idle_gpu_advice() -> str | None:
    """Why a GPU that the computer has is not used, and the remedy."""
    if available_devices() != ["cpu"] or not (name := _nvidia_gpu()):
        return None
    if torch.version.cuda is None:
        return (
            f"This computer has a GPU ({name}), but this torch was built without CUDA. To use it, "
            "install the CUDA build that pytorch.org gives for your system, and restart GDMFN."
        )
    return (
        f"This computer has a GPU ({name}), but this torch, built for CUDA {torch.version.cuda}, "
        "cannot reach it. Update the NVIDIA driver, check that CUDA_VISIBLE_DEVICES does not hide "
        "it, and restart GDMFN."
    )


def _nvidia_gpu() -> str:
    """Its name, from the tool that comes with NVIDIA's driver."""
    if tool := shutil.which("nvidia-smi"):
        with suppress(OSError, subprocess.SubprocessError):
            command = [tool, "--query-gpu=name", "--format=csv,noheader"]
            names = subprocess.check_output(command, text=True, errors="replace", timeout=5)
            return names.partition("\n")[0].strip()
    return ""
