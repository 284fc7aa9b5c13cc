"""Sentence embeddings from a pretrained transformer."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gdmfn.errors import UserError
from gdmfn.progress import Progress

MAX_TOKENS = 256
_TOKENS_A_BATCH = 2048
_MODEL_FILES = ["*.json", "*.txt", "*.model", "model.safetensors"]


class ModelUnavailable(UserError):
    """A pretrained model is neither on this computer nor within reach."""


def model_folder(name: str) -> Path:
    """Where the model is, after downloading it if this is its first use."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        if isinstance(weights := try_to_load_from_cache(name, "model.safetensors"), str):
            return Path(weights).parent
        return Path(snapshot_download(name, allow_patterns=_MODEL_FILES))
    except Exception as error:  # the hub client raises many kinds, depending on how it failed
        raise ModelUnavailable(
            f"the model {name} could not be downloaded. Connect to the internet once, or set "
            "'encoder' to a folder that holds a copy"
        ) from error


@lru_cache(maxsize=1)
def _load(name: str, device: str) -> tuple[Any, Any]:
    folder = model_folder(name)
    from transformers import AutoModel, AutoTokenizer, logging

    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        return AutoTokenizer.from_pretrained(folder), model.to(device).eval()
    except (OSError, ValueError) as error:
        raise ModelUnavailable(
            f"{name} is not a complete transformers model with safetensors weights. "
            "Download it again, or set 'encoder' to another"
        ) from error


@torch.inference_mode()
def embed(texts: list[str], name: str, device: str, progress: Progress) -> np.ndarray:
    """Unit-length means of the last layer over each text's first `MAX_TOKENS` tokens."""
    progress.report("Loading the sentence model")
    tokenizer, model = _load(name, device)
    limit = min(MAX_TOKENS, model.config.max_position_embeddings)
    tokens = tokenizer([text[: 20 * limit] for text in texts], truncation=True, max_length=limit)
    ids = tokens["input_ids"]
    lengths = np.array([len(row) for row in ids])
    # Texts of like length share a batch, so that little of it is padding.
    waiting = np.argsort(-lengths, kind="stable")
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    while len(waiting):
        progress.report("Encoding sentences", 1 - lengths[waiting].sum() / lengths.sum())
        rows, waiting = np.split(waiting, [_TOKENS_A_BATCH // lengths[waiting[0]]])
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        batch = batch.to(device)
        total = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors[rows] = torch.nn.functional.normalize(total).cpu().numpy()
    return vectors
