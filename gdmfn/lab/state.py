"""Every setting of the lab as one record, which reads from and writes to a link's query."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator

from gdmfn.lab.generated import Recipe
from gdmfn.lab.names import GENERATED
from gdmfn.settings import (
    MOST_LAYERS,
    STRONGEST_COUPLING,
    Normalisation,
    Rule,
    Smoothing,
    read_matrix,
)

Percent = Annotated[int, Field(ge=0, le=100)]
LabView = Literal["layers", "map", "hand", "methods"]


class LabState(Recipe):
    """`run` is an id, or one of `NAMES`. `layer` is the one on show, by default the last.

    With `own`, each fold smooths as it did in training. `links`, `beliefs` and `node` are the
    small graph's.
    """

    run: str = GENERATED
    view: LabView = "layers"
    own: bool = False
    rule: Rule = "paper"
    coupling: float = Field(default=0.05, ge=0, le=STRONGEST_COUPLING)
    layers: int = Field(default=30, ge=0, le=MOST_LAYERS)
    normalise: Normalisation = "none"
    damp_prolific: bool = False
    clamp: bool = False
    compatibility: tuple[tuple[float, ...], ...] | None = None
    layer: int | None = Field(default=None, ge=0, le=MOST_LAYERS)
    colour: Literal["prediction", "label", "effect", "community"] = "prediction"
    links: str = Field(
        default="AB6-AC4-AD5-BC3-BD4-CD5-DE1-EF5-EG4-EH6-FG3-GH5",
        pattern=r"^([A-H]{2}\d\d?(-|$)){0,64}$",
    )
    beliefs: tuple[Percent, ...] = Field(
        default=(40, 85, 75, 80, 25, 20, 55, 10), min_length=8, max_length=8
    )
    node: str = Field(default="A", pattern="^[A-H]$")
    lesson: int | None = Field(default=None, ge=1, le=5)
    step: int = Field(default=1, ge=1, le=9)
    present: bool = False

    @field_validator("beliefs", mode="before")
    @classmethod
    def _split_beliefs(cls, beliefs: Any) -> Any:
        return beliefs.split("-") if isinstance(beliefs, str) else beliefs

    @field_validator("compatibility", mode="before")
    @classmethod
    def _read_matrix(cls, matrix: Any) -> Any:
        return read_matrix(matrix)

    @classmethod
    def of_query(cls, query: Mapping[str, str]) -> tuple[Self, list[str]]:
        """Also the settings that could not be read, which keep their defaults."""
        try:
            return cls.model_validate(dict(query)), []
        except ValidationError as error:
            wrong = list(dict.fromkeys(str(fault["loc"][0]) for fault in error.errors()))
            return cls.model_validate({k: v for k, v in query.items() if k not in wrong}), wrong

    def query(self) -> dict[str, str]:
        """Only what differs from the defaults."""
        values = self.model_dump(exclude_defaults=True)
        if "beliefs" in values:
            values["beliefs"] = "-".join(map(str, self.beliefs))
        if self.compatibility:
            values["compatibility"] = "_".join(",".join(map(str, r)) for r in self.compatibility)
        return {name: str(int(v) if isinstance(v, bool) else v) for name, v in values.items()}

    def but(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.model_dump(include=set(Recipe.model_fields)))

    @property
    def smoothing(self) -> Smoothing:
        return Smoothing(**self.model_dump(include=set(Smoothing.model_fields)))
