"""Finding, downloading and opening pretrained transformers."""

from pathlib import Path
from typing import Any

from gdmfn.errors import UserError

_MODEL_FILES = ["*.json", "*.txt", "*.model", "model.safetensors"]


class ModelUnavailable(UserError):
    """A pretrained model is neither on this computer nor within reach."""


def open_pretrained(name: str, setting: str) -> tuple[Any, Any]:
    """The tokenizer and encoder of a Hugging Face name or a folder, which came from `setting`."""
    folder = _folder(name, setting)
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        model = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        return AutoTokenizer.from_pretrained(folder), model
    except (OSError, ValueError) as error:
        raise ModelUnavailable(
            f"The model {name} is not a complete transformers model with safetensors weights. "
            f"Download it again, or set {setting} to a folder that holds a copy."
        ) from error


def _folder(name: str, setting: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        if isinstance(weights := try_to_load_from_cache(name, "model.safetensors"), str):
            return Path(weights).parent
        return Path(snapshot_download(name, allow_patterns=_MODEL_FILES))
    except Exception as error:  # the hub client raises many kinds, depending on how it failed
        raise ModelUnavailable(
            f"The model {name} could not be downloaded. Connect to the internet once, or set "
            f"{setting} to a folder that holds a copy."
        ) from error
