"""Sentence embeddings from a pretrained transformer."""

import numpy as np
import torch

from gdmfn.devices import fast_precision
from gdmfn.language.batching import by_length, padded
from gdmfn.language.pretrained import open_pretrained
from gdmfn.progress import Progress

MAX_TOKENS = 256


@torch.inference_mode()
def embed(texts: list[str], name: str, device: str, progress: Progress) -> np.ndarray:
    """Unit-length means of the last layer over each text's first `MAX_TOKENS` tokens."""
    progress.report("Loading the sentence model")
    tokenizer, model = open_pretrained(name, "'encoder'")
    model = model.to(device, fast_precision(device)).eval()
    limit = min(MAX_TOKENS, model.config.max_position_embeddings)
    openings = [text[: 20 * limit] for text in texts]
    ids = tokenizer(openings, truncation=True, max_length=limit)["input_ids"]
    lengths = np.array([len(row) for row in ids])
    vectors, done = np.zeros((len(texts), model.config.hidden_size), np.float32), 0
    for rows in by_length(lengths, device):
        progress.report("Encoding sentences", done / lengths.sum())
        tokens, mask = padded([ids[row] for row in rows], tokenizer.pad_token_id, device)
        states = model(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        vectors[rows] = torch.nn.functional.normalize((states * mask[..., None]).sum(1)).cpu()
        done += lengths[rows].sum()
    return vectors
