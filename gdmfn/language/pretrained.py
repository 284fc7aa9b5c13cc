"""Opening pretrained transformers, which are downloaded at their first use."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from gdmfn.errors import UserError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Otherwise transformers asks the hub to convert any model that has no safetensors.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

SMALL_ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BERT_ENGLISH = "google-bert/bert-base-cased"
BERT_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


class ModelUnavailable(UserError):
    """A pretrained model is neither on this computer nor within reach."""


def open_pretrained(name: str, setting: str) -> tuple[Any, Any]:
    """The tokenizer and encoder of a Hugging Face name or a folder, which came from `setting`."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    # The hub's client and the loaders raise many kinds of error, depending on how they failed.
    with suppress(Exception):
        return _open(name, offline=True)
    try:
        if not Path(name).is_dir():
            # One look, because without a network the loaders would retry each file for a minute.
            get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=10)
        return _open(name, offline=False)
    except Exception as error:
        problem = "could not be downloaded. Connect to the internet once"
        if Path(name).is_dir():
            problem = "lacks its weights or its tokenizer. Copy it again"
        raise ModelUnavailable(
            f"The model {name} {problem}, or set {setting} to a folder that holds a copy."
        ) from error


def _open(name: str, offline: bool) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    # Without its files a tokenizer still loads, and reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("the tokenizer has no vocabulary")
    return tokenizer, AutoModel.from_pretrained(name, dtype=torch.float32, **options)
