"""The curves that stand beside the graph, described once for the page and for saved figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from gdmfn.colours import BLUE, GREEN, MAGENTA, class_colours, series_colours

# That brings torch, which the pages that only draw a run do not need.
if TYPE_CHECKING:
    from gdmfn.lab.course import Course

Unit = Literal["score", "share", "count"]
_MOST_CLASSES = 8
_MEASURES: dict[str, tuple[str, Unit, str]] = {
    "macro_f1": ("Macro-F1", "score", "How right it is, from 0 to 1, with every class equal."),
    "log_loss": ("Log-loss", "score", "Punishes being sure and wrong. Lower is better."),
    "confidence": ("Confidence", "share", "The mean belief in the class that is called."),
    "agreement": ("Agreement", "share", "The share of links that join equal calls."),
    "dirichlet_energy": ("Dirichlet energy", "score", "How far linked beliefs differ: 0 if alike."),
}


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    values: list[float]


@dataclass(frozen=True)
class Chart:
    title: str
    unit: Unit
    about: str
    lines: list[Line]


def charts_of(course: "Course") -> list[Chart]:
    classes = zip(course.classes, class_colours(course.classes), course.shares.T, strict=True)
    shares = [Line(name, colour, values.tolist()) for name, colour, values in classes]
    effects = {"fixed": GREEN, "broken": MAGENTA}
    changes = [Line(name, one, course.measures[name].tolist()) for name, one in effects.items()]
    return [
        *(
            Chart(*facts, [Line("", BLUE, course.measures[name].tolist())])
            for name, facts in _MEASURES.items()
        ),
        Chart("Called", "share", "The articles called each class.", shares[:_MOST_CLASSES]),
        Chart("Effect", "count", "Made right or made wrong since layer 0.", changes),
    ]


def charts_across(courses: Mapping[str, "Course"]) -> list[Chart]:
    """A line for each course."""
    named = list(zip(courses.items(), series_colours(len(courses)), strict=True))
    return [
        Chart(
            *_MEASURES[measure],
            [Line(name, colour, one.measures[measure].tolist()) for (name, one), colour in named],
        )
        for measure in ("macro_f1", "confidence", "agreement", "dirichlet_energy")
    ]
