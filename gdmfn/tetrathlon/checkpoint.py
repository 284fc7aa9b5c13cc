"""The state of an unfinished training, so that it can go on where it stopped."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from gdmfn.arrays import prefixed, under
from gdmfn.files import replacing


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    network: torch.nn.Module
    optimiser: torch.optim.Optimizer

    def save(self, steps_done: int) -> None:
        tensors = prefixed("network", self.network.state_dict())
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= prefixed(f"optimiser/{index}", state)
        tensors = {name: value.contiguous() for name, value in tensors.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as temporary:
            save_file(tensors | {"steps_done": torch.tensor(steps_done)}, temporary)

    def restore(self) -> int:
        """How many steps were done: none, if nothing was saved."""
        if not self.path.exists():
            return 0
        tensors = load_file(self.path)
        self.network.load_state_dict(under("network", tensors))
        groups = self.optimiser.state_dict()["param_groups"]
        states = {k: under(f"optimiser/{k}", tensors) for group in groups for k in group["params"]}
        self.optimiser.load_state_dict({"state": states, "param_groups": groups})
        return int(tensors["steps_done"])
