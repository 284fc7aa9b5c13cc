"""Where trained models are, and what identifies their weights. Quick to import."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from gdmfn.files import ASSETS, workspace_root
from gdmfn.language.pretrained import ModelUnavailable
from gdmfn.tetrathlon.questions import TASKS

SHIPPED = ASSETS / "tetrathlon"
WEIGHTS = "model.safetensors"


def own_models() -> Path:
    return workspace_root() / "models"


def model_folders(folder: str | Path | None = None) -> dict[str, Path]:
    """The folder of the model that answers each task; by default the shipped Tetrathlon's.

    `folder` holds Tetrathlon, one task's classifier, or a subfolder for each task's classifier.
    """
    folder = Path(folder or SHIPPED).expanduser()
    if (folder / WEIGHTS).is_file():
        task = description(folder)["task"]
        return dict.fromkeys([task] if task else TASKS, folder)
    if all((folder / task / WEIGHTS).is_file() for task in TASKS):
        return {task: folder / task for task in TASKS}
    raise ModelUnavailable(
        f"There is no trained model in {folder}. Make one with 'gdmfn tetrathlon train', "
        "or name the folder that holds a copy."
    )


def description(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "model.json").read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise damaged(folder) from error


def damaged(folder: Path) -> ModelUnavailable:
    return ModelUnavailable(f"The model in {folder} is damaged. Train or copy it again.")


def holds_model(folder: Path) -> bool:
    try:
        return bool(model_folders(folder))
    except ModelUnavailable:
        return False


def fingerprint(folder: str | Path | None = None) -> str:
    """A hash of the weights: the key of whatever is cached from them."""
    files = dict.fromkeys(one / WEIGHTS for one in model_folders(folder).values())
    return _hash(tuple((file, file.stat().st_mtime_ns) for file in files))


@lru_cache
def _hash(versions: tuple[tuple[Path, int], ...]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file, _ in versions)).hexdigest()[:16]
