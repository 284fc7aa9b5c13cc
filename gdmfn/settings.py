"""Everything that decides a run, as one frozen record for the CLI, the app and stored runs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from gdmfn.errors import UserError

Preset = Literal["auto", "dmfn", "gdmfn", "robert"]
Split = Literal["kfold", "group", "time"]
SplitKind = Literal[Split, "fixed", "test"]
Rule = Literal["paper", "anchored"]
Normalisation = Literal["none", "row", "symmetric"]
Propagation = Literal["symmetric", "row", "column"]
GraphKind = Literal["users", "text", "source"]
Baseline = Literal[
    "majority",
    "logistic",
    "naive-bayes",
    "decision-tree",
    "svm",
    "random-forest",
    "correct-and-smooth",
]
MOST_LAYERS, STRONGEST_COUPLING = 50, 1e6


class Smoothing(BaseModel):
    """One way to run the mean-field layers. The defaults are the paper's, with `M = 1 − I`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rule: Rule = "paper"
    coupling: float = 0.05
    layers: int = 5
    normalise: Normalisation = "none"
    damp_prolific: bool = False
    clamp: bool = False
    compatibility: tuple[tuple[float, ...], ...] | None = None

    @classmethod
    def of(cls, compatibility: Any = None, **values: Any) -> Self:
        """From what a user typed. What is left out is the paper's."""
        if unknown := values.keys() - cls.model_fields.keys():
            raise UserError(
                f"{min(unknown)} is no setting of the layers. Try: {', '.join(cls.model_fields)}."
            )
        return cls(
            **Settings.of(**values).pinned_smoothing, compatibility=read_matrix(compatibility)
        )

    def as_settings(self) -> dict[str, Any]:
        """A compatibility matrix is only ever learned, so it is no setting."""
        return self.model_dump(exclude={"compatibility"})


PAPER_SMOOTHING = Smoothing()


def read_matrix(given: Any) -> tuple[tuple[float, ...], ...] | None:
    """From rows of numbers, or a text such as `0,1;1,0` or, in a link, `0,1_1,0`."""
    if given is None:
        return None
    rows = [row.split(",") for row in re.split("[;_]", given)] if isinstance(given, str) else given
    with suppress(TypeError, ValueError):
        matrix = tuple(tuple(map(float, row)) for row in rows)
        square = all(len(row) == len(matrix) for row in matrix)
        if square and all(abs(cost) <= STRONGEST_COUPLING for row in matrix for cost in row):
            return matrix
    raise UserError(
        "The compatibility matrix must be a square of numbers up to a million, such as 0,1;1,0."
    )


class GraphChoice(BaseModel):
    """What makes an edge between two articles."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: GraphKind = "users"
    min_shared_users: int = 1


_OF_THE_TEXT = ("words", "characters", "sentence", "similar", "tone")
_DMFN_VIEWS = ("tfidf", "word2vec", "node2vec", "timeseries")
_NESTED_VIEWS = ("gnn", "robert")
PRESET_VIEWS: dict[Preset, tuple[str, ...]] = {
    "auto": (*_OF_THE_TEXT, "tfidf", "users", "profiles", "timeseries"),
    "dmfn": _DMFN_VIEWS,
    "gdmfn": (*_DMFN_VIEWS, "gnn", "article-multi", "post-multi"),
    "robert": ("robert",),
}
_PLAIN_NETWORKS = {"view_dropout": 0.0, "linear_paths": False}
_DMFN_VALUES = {
    **_PLAIN_NETWORKS,
    "dropout": 0.9,
    "averaging": 0.7,
    "epsilon": 0.0003,
    "members": 2,
    "validation_share": 0.05,
    "epochs": 44,
    "patience": 14,
    "batch_size": 512,
    "vocabulary": 15_000,
    "through_layers": True,
    "learn_compatibility": False,
    **PAPER_SMOOTHING.as_settings(),
}
# Exported folds have one validation part, whatever the preset.
OUTSIDE_MODEL = {"through_layers": False, "members": 1, "validation_share": 0.2}
# Where a preset differs from the defaults below, which are those of `auto`.
_PRESET_VALUES: dict[str, dict[str, Any]] = {
    "dmfn": _DMFN_VALUES,
    "gdmfn": _DMFN_VALUES,
    "robert": {
        **_PLAIN_NETWORKS,
        "members": 1,
        "dropout": 0.0,
        "learning_rate": 0.01,
        "averaging": 0.85,
        "batch_size": 32,
        "epochs": 500,
        "patience": 10,
        "layers": 0,
    },
}


def baseline_views(views: Iterable[str]) -> tuple[str, ...]:
    """A baseline can read only those that are one row an article."""
    return tuple(view for view in views if view not in _NESTED_VIEWS) or ("tfidf",)


def _setting(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


class Settings(BaseModel):
    """A preset and any departures from it. `None` leaves the choice to the data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: Preset = _setting("auto", "The recipe that the other settings start from.")
    views: tuple[str, ...] | None = _setting(None, "Replaces the preset's views.", min_length=1)
    split: Split | None = _setting(None, "Shuffled folds, each event in turn, or the latest.")
    folds: int | None = _setting(
        None, "How many test folds; time tests the last of so many.", ge=2, le=50
    )
    seeds: int = _setting(1, "Repeats of the training, with seeds from 0.", ge=1, le=100)
    device: str = _setting("auto", "auto takes CUDA, then Apple's MPS, then the CPU.")

    vocabulary: int = _setting(50_000, "Most terms in a TF-IDF view.", ge=10, le=10**6)
    encoder: str | None = _setting(None, "The sentence view's model: a hub name or a folder.")
    vectors: str | None = _setting(None, "A word2vec or GloVe file. Without one they are trained.")
    walk_p: float = _setting(1.0, "node2vec's p: higher steps back less.", ge=0.1, le=10)
    walk_q: float = _setting(1.0, "node2vec's q: higher stays nearer.", ge=0.1, le=10)
    propagation: Propagation = _setting("symmetric", "How the gnn view divides by degrees.")
    robert_encoder: str | None = _setting(None, "RoBERT's BERT: a hub name or a folder.")
    robert_features: bool = _setting(True, "RoBERT also gets its bag-of-words features.")
    tetrathlon: str | None = _setting(None, "A folder with your own Tetrathlon, for its views.")
    single_task: str | None = _setting(None, "The folder of the single-task classifiers.")
    components: int = _setting(256, "Principal components kept of Tetrathlon's; 0 is all.", ge=0)
    posts_per_article: int | None = _setting(None, "The post views read only this many.", ge=1)
    table: str | None = _setting(None, "A file of your own vectors by id, for the table view.")

    baseline: Baseline | None = _setting(None, "A simpler model in place of the network.")
    probabilities: str | None = _setting(None, "A file of your own model's, in place of training.")
    members: int = _setting(5, "Networks a fold, each with its own validation part.", ge=1, le=20)
    validation_share: float = _setting(0.2, "What a network holds out.", ge=0.02, le=0.5)
    hidden: int = _setting(100, "Units in each hidden layer.", ge=1, le=2048)
    linear_paths: bool = _setting(True, "Stack ridge fits of the views with the hidden layers.")
    balance_classes: bool = _setting(True, "Every class counts equally in the loss.")
    dropout: float = _setting(0.5, "Share of the views' hidden units dropped.", ge=0, lt=1)
    view_dropout: float = _setting(0.3, "Chance that a view is hidden in training.", ge=0, lt=1)
    learning_rate: float = _setting(0.001, "Adam's step size.", gt=0, le=1)
    epsilon: float = _setting(1e-8, "Adam's ε: larger keeps rare words' steps small.", gt=0, le=1)
    averaging: float = _setting(0.0, "Share of earlier epochs' weights kept in a mean.", ge=0, lt=1)
    batch_size: int = _setting(256, "Most articles in a training step.", ge=1)
    epochs: int = _setting(100, "Most passes over the training articles.", ge=1, le=10_000)
    patience: int = _setting(5, "Epochs without a better validation loss before stopping.", ge=1)

    graph: GraphKind | None = _setting(None, "What links articles: users, like text, or source.")
    min_shared_users: int = _setting(1, "Fewer shared users than this make no edge.", ge=1)
    same_users: bool | None = _setting(None, "A test dataset's user ids are the same accounts.")
    rule: Rule | None = _setting(None, "paper compounds each layer; anchored restarts from 0.")
    coupling: float | None = _setting(
        None, "λ: how hard neighbours pull.", ge=0, le=STRONGEST_COUPLING
    )
    layers: int | None = _setting(None, "T: how many mean-field layers.", ge=0, le=MOST_LAYERS)
    normalise: Normalisation | None = _setting(None, "How edge weights are divided by degrees.")
    damp_prolific: bool | None = _setting(None, "Users who touch many articles count less.")
    clamp: bool | None = _setting(None, "Training articles pass on their label, not a belief.")
    learn_compatibility: bool = _setting(True, "Where λ is chosen, also try learning M.")
    through_layers: bool = _setting(False, "Take the training loss after the mean-field layers.")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        start = _PRESET_VALUES.get(str(values.get("preset")), {})
        if values.get("baseline"):
            start = start | {"through_layers": False, "layers": 0, "validation_share": 0.2}
        if values.get("probabilities"):
            values = values | OUTSIDE_MODEL
        return start | values

    @field_validator("views", mode="before")
    @classmethod
    def _split_names(cls, views: Any) -> Any:
        if isinstance(views, str):
            views = [name.strip() for name in views.split(",") if name.strip()]
        return tuple(dict.fromkeys(views)) if isinstance(views, list | tuple) else views

    @model_validator(mode="after")
    def _check_layers(self) -> Self:
        if self.through_layers and (not self.fixed_smoothing or self.clamp or self.linear_paths):
            raise ValueError(
                "through_layers needs rule, coupling, layers, normalise and damp_prolific set, "
                "with clamp=false and linear_paths=false. Set them, or set through_layers=false"
            )
        if self.min_shared_users > 1 and self.graph not in (None, "users"):
            raise ValueError(f"min_shared_users does not apply to graph={self.graph}. Leave it out")
        if self.baseline and (self.probabilities or self.through_layers):
            raise ValueError("baseline goes with neither probabilities nor through_layers")
        return self

    @property
    def wanted_views(self) -> tuple[str, ...]:
        if self.probabilities or self.baseline == "majority":
            return ()
        usual = PRESET_VIEWS[self.preset]
        if self.baseline:
            usual = baseline_views(usual)
        return self.views or (*usual, *["table"] * bool(self.table))

    @property
    def keeps_model(self) -> bool:
        """Whether the run will be able to score other articles."""
        return not (self.baseline or self.probabilities or "table" in self.wanted_views)

    @property
    def training_key(self) -> str:
        """Equal for settings that differ only in what follows training."""
        if (self.through_layers and self.layers) or self.baseline == "correct-and-smooth":
            return self.model_dump_json()
        afterwards = {"graph", "min_shared_users", "learn_compatibility", "through_layers"}
        return self.model_dump_json(exclude=afterwards | set(Smoothing.model_fields))

    @property
    def pinned_smoothing(self) -> dict[str, Any]:
        """The parts of the smoothing that are not left to validation."""
        return self.model_dump(include=set(PAPER_SMOOTHING.as_settings()), exclude_none=True)

    @property
    def fixed_smoothing(self) -> Smoothing | None:
        pinned = self.pinned_smoothing
        return (
            Smoothing(**pinned) if pinned.keys() == PAPER_SMOOTHING.as_settings().keys() else None
        )

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Settings from what a user typed, where `auto` stands for `None`."""
        for name, value in values.items():
            if name not in cls.model_fields:
                known = get_close_matches(name, cls.model_fields) or list(cls.model_fields)
                raise UserError(f"There is no setting '{name}'. Try: {', '.join(known)}.")
            if value in ("auto", "") and cls.model_fields[name].default is None:
                values[name] = None
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            subject = f"{fault['loc'][0]} cannot be '{fault['input']}'. " if fault["loc"] else ""
            raise UserError(f"The setting {subject}{reason}.") from None
