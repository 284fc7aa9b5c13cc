"""Computing a run's views, or finding them in the cache."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gdmfn.arrays import Arrays, load_if_whole, prefixed, save_arrays, under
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
    views = _views(settings, cache)
    unlabelled, found = dataset.without_labels(), Extraction()
    for view, part in zip(views, progress.split([*map(_cost, views)]), strict=True):
        part.report(f"Computing the {view.name} view")
        try:
            found.states[view.name], found.features[view.name] = _fit(view, unlabelled, part)
        except Unsupported as reason:
            if settings.views:
                raise UserError(
                    f"The {view.name} view cannot be used: {reason}. Training works without it."
                ) from reason
            found.left_out[view.name] = str(reason)
    if not found.features:
        reasons = "; ".join(dict.fromkeys(found.left_out.values()))
        raise UserError(f"There is nothing to learn from: {reasons}. Add more text or posts.")
    return found


def extraction_cost(settings: Settings, cache: Path | None) -> float:
    """Roughly how long `extract` will take, in the units of `View.cost`."""
    return sum(map(_cost, _views(settings, cache)))


def _views(settings: Settings, cache: Path | None) -> list[View]:
    names = settings.views or PRESET_VIEWS[settings.preset]
    return [view_named(name, settings, cache) for name in names]


def _cache_file(view: View) -> Path | None:
    key = hashlib.sha256(view.cache_key().encode()).hexdigest()[:12]
    return view.cache and view.cache / f"{view.name}-v{view.version}-{key}.safetensors"


def _cost(view: View) -> float:
    with suppress(Unsupported):
        if (path := _cache_file(view)) is None or not path.exists():
            return view.cost
    return 0.01


def _fit(view: View, dataset: Dataset, progress: Progress) -> tuple[Arrays, Features]:
    if (path := _cache_file(view)) is None:
        return view.fit(dataset, progress)
    if stored := load_if_whole(path):
        return under("state", stored), Features(**under("features", stored))
    state, features = view.fit(dataset, progress)
    save_arrays(prefixed("state", state) | prefixed("features", vars(features)), path)
    return state, features
