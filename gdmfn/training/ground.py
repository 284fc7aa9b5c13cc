"""What all trainings on the same data and folds share, each part worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from gdmfn.audit.checks import bearing_on_score
from gdmfn.audit.finding import Finding
from gdmfn.data.chronology import as_of
from gdmfn.data.dataset import Dataset
from gdmfn.data.stages import Stage, at_stage, earlier_stages
from gdmfn.graph.links import Links, choose_links
from gdmfn.progress import Progress
from gdmfn.settings import Settings
from gdmfn.training.early import Early, as_available
from gdmfn.training.material import FoldLabels, Material, Scene
from gdmfn.training.smoothing import Smoother
from gdmfn.training.splits import Folds, validation_parts
from gdmfn.views.base import Features
from gdmfn.views.extraction import Extraction, apply_cached, apply_views
from gdmfn.views.registry import view_class


@dataclass(frozen=True, eq=False)
class Ground:
    dataset: Dataset
    folds: Folds
    cache: Path | None = None
    _smoothers: dict[object, Smoother] = field(default_factory=dict, init=False)

    @property
    def seen(self) -> Dataset:
        """What training sees: everything, or under the time split what came before the cutoff."""
        return self._past[0]

    @property
    def places(self) -> np.ndarray:
        """The rows of `dataset` that `seen` has."""
        return np.flatnonzero(self._past[1])

    @cached_property
    def _past(self) -> tuple[Dataset, np.ndarray]:
        if self.folds.cutoff is None:
            return self.dataset, np.ones(len(self.dataset), bool)
        return as_of(self.dataset, self.folds.cutoff)

    @cached_property
    def findings(self) -> list[Finding]:
        folds = self.folds
        return bearing_on_score(self.dataset, folds.of_article, folds.trained, folds.kind)

    def fold_labels(self, settings: Settings) -> list[FoldLabels]:
        seen, folds = self.seen, self.folds.among(self._past[1])
        return [
            FoldLabels(
                name,
                rows := folds.training_rows(fold),
                validation_parts(seen, folds, fold, settings.members, settings.validation_share),
                np.where(folds.trained[fold], seen.targets, -1),
                seen.articles["group"].gather(rows).n_unique(),
            )
            for fold, name in enumerate(folds.names)
        ]

    def smoother(self, settings: Settings) -> Smoother:
        """On the graph of what training sees."""
        if (choice := (settings.graph, settings.min_shared_users)) not in self._smoothers:
            self._smoothers[choice] = Smoother(choose_links(self.seen, settings))
        return self._smoothers[choice]

    def material(
        self,
        variants: Sequence[Settings],
        views: Extraction,
        given: np.ndarray | None,
        progress: Progress,
    ) -> Material:
        settings, smoothers = variants[0], [*map(self.smoother, variants)]
        early = self._early(self.seen, views.features, views, settings)
        learning = testing = Scene(views.features, early, smoothers)
        if self.seen is not self.dataset:
            features = apply_views(views.states, self.dataset, settings, self.cache, progress)
            testing = Scene(
                features,
                self._early(self.dataset, features, views, settings),
                [Smoother(Links.of(self.dataset, one.links.choice)) for one in smoothers],
            )
        classes, labels = len(self.dataset.labels), self.fold_labels(settings)
        return Material(
            [*variants], self.folds.kind, classes, learning, testing, self.places, labels, given
        )

    def _early(
        self, dataset: Dataset, whole: dict[str, Features], views: Extraction, settings: Settings
    ) -> dict[Stage, Early]:
        """Only a model that can score new articles has a use for these."""
        found, changing = {}, [name for name in views.states if view_class(name).needs == "posts"]
        for stage in earlier_stages(dataset) if settings.keeps_model else ():
            fresh = at_stage(dataset, stage)
            features = whole | apply_cached(views, changing, fresh, settings, self.cache)
            available = as_available(features, np.full(len(dataset), stage))
            found[stage] = Early(available, fresh.engagements_of(dataset.users["id"]))
        return found
