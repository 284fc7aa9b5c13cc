"""Computing a run's views, or finding them in the cache."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError

from gdmfn.arrays import Arrays, load_arrays, save_arrays
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.progress import Progress
from gdmfn.settings import PRESET_VIEWS, Settings
from gdmfn.views.base import Features, Unsupported, View
from gdmfn.views.registry import view_named


@dataclass
class Extraction:
    """By view: its features, what it needs for new articles, or why it was left out."""

    features: dict[str, Features] = field(default_factory=dict)
    states: dict[str, Arrays] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


def extract(
    dataset: Dataset, settings: Settings, cache: Path | None, progress: Progress
) -> Extraction:
    """A view asked for by name must work; a preset does without those that cannot.

    `cache` is a folder for this dataset alone.
    """
    views = [view_named(name, settings) for name in settings.views or PRESET_VIEWS[settings.preset]]
    unlabelled, found = dataset.without_labels(), Extraction()
    for view, part in zip(views, progress.split([view.cost for view in views]), strict=True):
        part.report(f"Computing the {view.name} view")
        try:
            found.states[view.name], found.features[view.name] = _fit(view, unlabelled, cache, part)
        except Unsupported as reason:
            if settings.views:
                raise UserError(
                    f"The {view.name} view cannot be used: {reason}. Train without it."
                ) from reason
            found.left_out[view.name] = str(reason)
    if not found.features:
        reasons = "; ".join(dict.fromkeys(found.left_out.values()))
        raise UserError(f"There is nothing to learn from: {reasons}. Add more text or posts.")
    return found


def _fit(
    view: View, dataset: Dataset, cache: Path | None, progress: Progress
) -> tuple[Arrays, Features]:
    if cache is None:
        return view.fit(dataset, progress)
    options = view.settings.model_dump_json(include=set(view.depends_on))
    key = hashlib.sha256(options.encode()).hexdigest()[:12]
    path = cache / f"{view.name}-v{view.version}-{key}.safetensors"
    with suppress(FileNotFoundError, SafetensorError):
        stored = load_arrays(path)
        return stored, Features(stored.pop("features.values"), stored.pop("features.present"))
    state, features = view.fit(dataset, progress)
    cache.mkdir(parents=True, exist_ok=True)
    save_arrays(
        state | {"features.values": features.values, "features.present": features.present}, path
    )
    return state, features
