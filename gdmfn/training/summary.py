"""What a run found, small enough to list and compare without opening its arrays."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from gdmfn.audit.finding import Finding
from gdmfn.data.stages import Stage
from gdmfn.settings import GraphChoice, Settings, Smoothing, SplitKind


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Scores(Record):
    accuracy: float
    precision: float
    recall: float
    macro_f1: float

    @classmethod
    def mean(cls, scores: Sequence[Self]) -> Self:
        return cls(**{key: fmean(getattr(one, key) for one in scores) for key in cls.model_fields})


class Correction(Record):
    """For articles at an earlier stage: what is added to layer 0, and each layer's temperature."""

    offsets: list[float]
    temperatures: list[float]


class FoldChoice(Record):
    """What one fold settled on its validation articles. Each layer has a temperature."""

    name: str
    smoothing: Smoothing
    temperatures: list[float]
    validation_macro_f1: float
    early: dict[Stage, Correction]

    def temperatures_at(self, stages: np.ndarray) -> np.ndarray:
        """(layers + 1, articles)."""
        by_stage = [self.early.get(stage, self).temperatures for stage in Stage]
        return np.array(by_stage)[stages].T


class Band(Record):
    """Articles of about one confidence."""

    articles: int
    confidence: float
    accuracy: float


class Trust(Record):
    """`coverage` pairs a share of the articles, surest first, with the accuracy on those.

    `sure_calls` counts the articles of each class by what they were called, unless unsure.
    """

    calibration_error: float
    reliability: list[Band]
    coverage: list[tuple[float, float]]
    unsure_share: float
    accuracy_when_sure: float | None
    sure_calls: list[list[int]]


class Measured(Record):
    """How seed 0 did on the held-out articles as they were at an earlier stage."""

    scores: Scores
    trust: Trust


class Scoring(Record):
    """Marks a run that another made by scoring: its dataset ends with so many new `articles`.

    `caveats` say why the measured accuracy is not theirs. `doubt` is about their users' ids.
    """

    articles: int
    caveats: list[str]
    doubt: str | None


class EventGap(Record):
    """The macro-F1 of one quick linear model under two splits."""

    shuffled: float
    unseen_events: float


def commonest_smoothing(by_fold: Sequence[Smoothing]) -> Smoothing | None:
    """Among the folds that smooth at all."""
    choices = [one for one in by_fold if one.layers]
    forms = [(one.as_settings(), bool(one.compatibility)) for one in choices]
    return choices[forms.index(max(forms, key=forms.count))] if choices else None


class RunSummary(Record):
    """`scores` is by seed, then layer. Everything else that varies describes seed 0."""

    settings: Settings
    split: SplitKind
    classes: list[str]
    views: list[str]
    left_out: dict[str, str]
    view_keys: dict[str, str]
    graph: GraphChoice
    connected: int
    copies_left_out: int
    notes: list[str]
    device: str
    seconds: float
    versions: dict[str, str]
    folds: list[FoldChoice]
    scores: list[list[Scores]]
    paper_scores: list[Scores]
    majority: Scores
    confusion: list[list[int]]
    log_loss: float
    log_loss_layer0: float
    trust: Trust
    event_gap: EventGap | None
    early: dict[Stage, Measured]
    scoring: Scoring | None = None
    findings: list[Finding] = []
    may_have_seen_test_labels: bool = False
    # Summed over the folds and seeds, each on one core; and the largest process that fitted one.
    fitting_seconds: float | None = None
    gigabytes: float | None = None

    @property
    def scoring_notes(self) -> list[str]:
        return [*self.scoring.caveats, *filter(None, [self.scoring.doubt])] if self.scoring else []

    @property
    def figures_apply(self) -> bool:
        return not (self.scoring and self.scoring.caveats)

    def measured(self, stage: int) -> Measured:
        return self.early.get(Stage(stage)) or Measured(scores=self.by_layer[-1], trust=self.trust)

    @property
    def by_layer(self) -> list[Scores]:
        """Means over the seeds. A seed with fewer layers holds its last."""
        return [
            Scores.mean([seed[min(layer, len(seed) - 1)] for seed in self.scores])
            for layer in range(max(map(len, self.scores)))
        ]

    @property
    def macro_f1(self) -> float:
        return self.by_layer[-1].macro_f1

    @property
    def macro_f1_deviation(self) -> float | None:
        return stdev(seed[-1].macro_f1 for seed in self.scores) if len(self.scores) > 1 else None

    @property
    def best_layer(self) -> int:
        """Where seed 0 is most accurate. It is found on the test folds, so it is only for show."""
        accuracy = [layer.accuracy for layer in self.scores[0]]
        return accuracy.index(max(accuracy))

    @property
    def smoothing(self) -> Smoothing | None:
        return commonest_smoothing([fold.smoothing for fold in self.folds])

    def figures(self) -> dict[str, object]:
        """The headline figures, as `gdmfn train --json` prints them."""
        by_layer = {
            f"{key}_by_layer": [getattr(layer, key) for layer in self.by_layer]
            for key in Scores.model_fields
        }
        return {
            **self.by_layer[-1].model_dump(),
            "macro_f1_deviation": self.macro_f1_deviation,
            **by_layer,
            "majority_macro_f1": self.majority.macro_f1,
            "smoothing": self.smoothing and self.smoothing.model_dump(),
            "graph": self.graph.kind,
            "findings": [one.model_dump(include={"kind", "message"}) for one in self.findings],
            **self.trust.model_dump(exclude={"reliability", "coverage", "sure_calls"}),
            **{
                f"macro_f1_{stage.name.lower()}": one.scores.macro_f1
                for stage, one in self.early.items()
            },
            **self.model_dump(
                include={"device", "split", "views", "left_out", "event_gap"}
                | {"log_loss", "log_loss_layer0", "may_have_seen_test_labels"}
                | {"seconds", "fitting_seconds", "gigabytes"}
            ),
        }
