"""Sentence embeddings from a pretrained transformer."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gdmfn.devices import fast_precision
from gdmfn.language.batching import by_length, padded
from gdmfn.language.content_cache import Bag, encode_cached
from gdmfn.language.pretrained import open_pretrained
from gdmfn.progress import Progress

MAX_TOKENS = 256
# Two views ask for the same texts in turn, and data that is not stored has no cache.
_latest: dict[object, np.ndarray] = {}


def embed(
    texts: Sequence[str],
    name: str,
    setting: str,
    device: str,
    cache: Path | None,
    progress: Progress,
) -> np.ndarray:
    """Unit-length means of the last layer over each text's first `MAX_TOKENS` tokens.

    `name` came from `setting`. The model is opened only if some text is not in the cache.
    """

    def encode(bags: list[Bag]) -> np.ndarray:
        return _encode([bag[0] for bag in bags], *_open(name, setting, device), device)

    openings = [(text[: 8 * MAX_TOKENS],) for text in texts]
    key = name, device, cache, hash(tuple(openings))
    if (vectors := _latest.get(key)) is None:
        vectors = encode_cached(openings, encode, f"mean-{name}", cache, progress)
        _latest.clear()
        _latest[key] = vectors
    return vectors


@lru_cache(maxsize=2)
def _open(name: str, setting: str, device: str) -> tuple[Any, Any]:
    tokenizer, model = open_pretrained(name, f"'{setting}'")
    return tokenizer, model.to(device, fast_precision(device)).eval()


@torch.inference_mode()
def _encode(texts: list[str], tokenizer: Any, model: Any, device: str) -> np.ndarray:
    limit = min(MAX_TOKENS, model.config.max_position_embeddings)
    ids = tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)

    def mean_states(rows: np.ndarray) -> torch.Tensor:
        tokens, mask = padded([ids[row] for row in rows], tokenizer.pad_token_id, device)
        states = model(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1))

    for rows, encodings in by_length([*map(len, ids)], device, mean_states):
        vectors[rows] = encodings
    return vectors
