"""See how a fake-news model decides."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdmfn.api import ask, compare, folds, load, open_dataset, open_run, smooth, train
    from gdmfn.data.dataset import Dataset
    from gdmfn.errors import UserError
    from gdmfn.graph.operators import EdgeGraph, SharedUserGraph
    from gdmfn.model.mean_field import MeanField
    from gdmfn.settings import Settings
    from gdmfn.training.run import Run
    from gdmfn.views.base import DenseView

__all__ = [
    "Dataset",
    "DenseView",
    "EdgeGraph",
    "MeanField",
    "Run",
    "Settings",
    "SharedUserGraph",
    "UserError",
    "ask",
    "compare",
    "folds",
    "load",
    "open_dataset",
    "open_run",
    "smooth",
    "train",
]
_HOMES = {
    "Dataset": "data.dataset",
    "DenseView": "views.base",
    "EdgeGraph": "graph.operators",
    "MeanField": "model.mean_field",
    "Run": "training.run",
    "Settings": "settings",
    "SharedUserGraph": "graph.operators",
    "UserError": "errors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `gdmfn --help` does not wait for torch."""
    if name not in __all__:
        raise AttributeError(f"module 'gdmfn' has no attribute '{name}'")
    return getattr(import_module(f"gdmfn.{_HOMES.get(name, 'api')}"), name)
