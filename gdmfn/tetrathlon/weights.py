"""A trained network as a folder: 8-bit safetensors, its tokenizer and its description."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from gdmfn.errors import UserError
from gdmfn.files import replacing
from gdmfn.tetrathlon.folders import WEIGHTS, damaged, description
from gdmfn.tetrathlon.network import AnswerNetwork

_FORMAT = 1
_SMALLEST_QUANTISED = 10_000


def save_network(network: AnswerNetwork, folder: Path, about: dict[str, object]) -> None:
    """Each row of a large matrix is stored as 8-bit integers and one scale."""
    tensors = {}
    for name, value in network.state_dict().items():
        tensors[name] = value = value.float().cpu().contiguous()
        if value.ndim == 2 and value.numel() >= _SMALLEST_QUANTISED:
            scale = value.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name], tensors[f"{name}:scale"] = (value / scale).round().to(torch.int8), scale
    encoder = network.encoder.config.to_dict()
    encoder.pop("_name_or_path", None)
    described = {"format": _FORMAT, "task": network.task, **about, "encoder": encoder}
    folder.mkdir(parents=True, exist_ok=True)
    network.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "model.json").write_text(json.dumps(described, indent=1) + "\n")
    with replacing(folder / WEIGHTS) as temporary:
        save_file(tensors, temporary)


def load_network(folder: Path) -> AnswerNetwork:
    """On the CPU, in float32."""
    from transformers import AutoConfig, AutoModel

    try:
        described, tensors = description(folder), load_file(folder / WEIGHTS)
    except SafetensorError as error:
        raise damaged(folder) from error
    if described["format"] > _FORMAT:
        raise UserError(f"The model in {folder} was made by a newer GDMFN. Upgrade GDMFN.")
    for name in [name for name in tensors if name.endswith(":scale")]:
        tensors[name.removesuffix(":scale")] = tensors[name.removesuffix(":scale")] * tensors.pop(
            name
        )
    with torch.random.fork_rng():
        encoder = AutoModel.from_config(AutoConfig.for_model(**described["encoder"]))
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        network = AnswerNetwork(encoder, tokenizer, described["task"])
    network.load_state_dict(tensors)
    return network.eval()
