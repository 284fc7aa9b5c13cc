"""Computing a run's views, or finding them in the cache."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import torch

from gdmfn.arrays import Arrays, checksum_of, load_if_whole, prefixed, save_arrays, under
from gdmfn.data.by_article import content_hash
from gdmfn.data.dataset import Dataset
from gdmfn.errors import UserError
from gdmfn.progress import SILENT, Progress
from gdmfn.settings import Settings
from gdmfn.threads import Threads
from gdmfn.views.base import Features, Unsupported, View
from gdmfn.views.plugins import plugin_version
from gdmfn.views.registry import view_named

# Each adds its own peak of memory.
_MOST_VIEWS_AT_ONCE = 3
_PLUGIN = "plug-in"


@dataclass
class Extraction:
    """By view: its features, what it needs for new articles, or why it was left out."""

    features: dict[str, Features] = field(default_factory=dict)
    states: dict[str, Arrays] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)


class Extractor:
    """A view asked for by name must work; a preset does without those that cannot.

    `cache` is the folder of the dataset, or of one that it is a part of. `keys` has, for each
    view, a text that changes whenever the same articles would get other features.
    """

    def __init__(self, dataset: Dataset, settings: Settings, cache: Path | None = None) -> None:
        self._dataset, self._named = dataset.without_labels(), bool(settings.views)
        self._left_out: dict[str, str] = {}
        self._files: dict[View, Path | None] = {}
        self.keys: dict[str, str] = {}
        if settings.probabilities:
            self.keys["probabilities"] = content_hash(Path(settings.probabilities))[:12]
        for name in settings.wanted_views:
            view = view_named(name, settings, cache)
            with self._trying(view):
                facts = view.cache_key(self._dataset) + plugin_version(type(view))
                self.keys[name] = f"v{view.version}-{_digest(facts)}"
                file = cache and f"{name}-{self.keys[name]}-{dataset.fingerprint[:12]}.safetensors"
                self._files[view] = cache and cache / str(file)

    @property
    def is_cached(self) -> bool:
        return all(file and file.exists() for file in self._files.values())

    @property
    def costs(self) -> list[float]:
        """Roughly how long each view will take, in the units of `View.cost`."""
        return [0.01 if file and file.exists() else view.cost for view, file in self._files.items()]

    def extract(self, progress: Progress) -> Extraction:
        found = Extraction(left_out=self._left_out, keys=self.keys)
        parts = dict(zip(self._files, progress.together(self.costs), strict=True))
        # An encoder takes every core, so it waits until these are done.
        with Threads(min(torch.get_num_threads(), _MOST_VIEWS_AT_ONCE)) as pool:
            slowest_first = sorted((v for v in parts if v.one_core), key=lambda view: -view.cost)
            fits = {v: pool.submit(self._fit, v, progress=parts[v]) for v in slowest_first}
            wait(fits.values())
        for view, part in parts.items():
            with self._trying(view):
                fitted = fits[view].result() if view in fits else self._fit(view, part)
                found.states[view.name], found.features[view.name] = fitted
        if found.left_out and not found.features:
            reasons = "; ".join(dict.fromkeys(found.left_out.values()))
            raise UserError(f"There is nothing to learn from: {reasons}.")
        return found

    @contextmanager
    def _trying(self, view: View) -> Iterator[None]:
        try:
            yield
        except Unsupported as reason:
            if self._named:
                raise UserError(
                    f"The {view.name} view cannot be used: {reason}. Training works without it."
                ) from reason
            self._left_out[view.name] = str(reason)

    def _fit(self, view: View, progress: Progress) -> tuple[Arrays, Features]:
        path = self._files[view]
        progress.report(stage := f"Computing the {view.name} view")
        if path and (stored := load_if_whole(path)):
            progress.report(stage, 1)
            return under("state", stored), Features(**under("features", stored))
        state, features = view.fit(self._dataset, progress)
        if code := plugin_version(type(view)):
            state = state | {_PLUGIN: [code]}
        if path:
            save_arrays(prefixed("state", state) | prefixed("features", features.arrays()), path)
        progress.report(stage, 1)
        return state, features


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def apply_views(
    states: Mapping[str, Arrays],
    dataset: Dataset,
    settings: Settings,
    cache: Path | None,
    progress: Progress,
) -> dict[str, Features]:
    """The features of other articles than those that gave `states`."""
    views = [view_named(name, settings, cache) for name in states]
    features, unlabelled = {}, dataset.without_labels()
    for view, part in zip(
        views, progress.split([view.cost for view in views] or [1]), strict=False
    ):
        try:
            if states[view.name].get(_PLUGIN, [""]) != [plugin_version(type(view))]:
                raise Unsupported("its plug-in has changed since training, so train again")
            features[view.name] = view.apply(states[view.name], unlabelled, part)
        except Unsupported as reason:
            raise UserError(f"This run needs its {view.name} view: {reason}.") from reason
    return features


def apply_cached(
    views: Extraction,
    names: Collection[str],
    dataset: Dataset,
    settings: Settings,
    cache: Path | None,
) -> dict[str, Features]:
    """`apply_views`, for articles that every training on the same data meets again."""
    paths, found = {}, {}
    if cache:
        for name in names:
            # A view that was fitted again may have learned something else.
            key = _digest(views.keys[name] + checksum_of(views.states[name]) + dataset.fingerprint)
            paths[name] = cache / f"applied-{name}-{key}.safetensors"
            if stored := load_if_whole(paths[name]):
                found[name] = Features(**stored)
    missing = {name: views.states[name] for name in names if name not in found}
    for name, features in apply_views(missing, dataset, settings, cache, SILENT).items():
        found[name] = features
        if cache:
            save_arrays(features.arrays(), paths[name])
    return found
