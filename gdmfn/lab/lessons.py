"""Five lessons. Each asks for a prediction, and its answer is computed when it is revealed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gdmfn.analysis.words import NOTICEABLE
from gdmfn.lab.course import Course, follow
from gdmfn.lab.diagnosis import diagnose
from gdmfn.lab.generated import hub_circle
from gdmfn.lab.names import DEMO, TWITTER15
from gdmfn.lab.specimen import Specimen
from gdmfn.lab.state import LabState

Opener = Callable[[LabState], Specimen]


class Answer(NamedTuple):
    option: int
    sentence: str


class Step(NamedTuple):
    text: str
    state: LabState


@dataclass(frozen=True)
class Lesson:
    """The question comes with the first step, and the second reveals the answer.

    That is computed on the state of the step with the index `solved_at`.
    """

    title: str
    question: str
    options: tuple[str, ...]
    steps: tuple[Step, ...]
    solve: Callable[[Specimen, LabState], Answer]
    solved_at: int = 1

    def answer(self, open_specimen: Opener) -> Answer:
        state = self.steps[self.solved_at].state
        return self.solve(open_specimen(state), state)


def _step(text: str, start: LabState, **changes: Any) -> Step:
    return Step(text, start.but(**changes))


def _against_layer0(course: Course, layer: int = -1) -> int:
    """0 for better, 1 for about the same, 2 for worse."""
    gain = course.macro_f1[layer] - course.macro_f1[0]
    return 1 if abs(gain) <= NOTICEABLE else 0 if gain > 0 else 2


def _last_layer(specimen: Specimen, state: LabState) -> Answer:
    course = follow(specimen, state.smoothing)
    return Answer(_against_layer0(course), diagnose(course, course.layers).sentence)


def _hub(specimen: Specimen, state: LabState) -> Answer:
    course, circle = follow(specimen, state.smoothing), hub_circle(specimen.dataset.targets, 0)
    before, after = ((course.called[layer, circle] == 0).mean() for layer in (0, -1))
    return Answer(
        0 if after > 0.7 else 1 if after > 0.3 else 2,
        f"Of its {len(circle)} hoaxes, {before:.0%} were caught at layer 0 and {after:.0%} "
        f"at layer {course.layers}. One account links every pair of the articles that it shares, "
        "so it casts far more votes than all the ordinary users.",
    )


def _first_layer(specimen: Specimen, state: LabState) -> Answer:
    course = follow(specimen, state.smoothing)
    f1 = course.macro_f1
    falls = np.flatnonzero(f1 < f1[0] - NOTICEABLE)
    return Answer(
        2 if not len(falls) else 0 if falls[0] == 1 else 1,
        f"Macro-F1 goes from {f1[0]:.3f} to {f1[1]:.3f} in one layer, and to {f1[-1]:.3f} in "
        f"{course.layers}. The layers assume that neighbours are alike.",
    )


def cures(specimen: Specimen, state: LabState) -> dict[str, Course]:
    """Each alone. Normalising keeps the mean strength, or it would only be a weaker coupling."""
    normalised = state.but(normalise="row")
    equal = specimen.equal_coupling(state.smoothing, normalised.smoothing)
    tried = {
        "anchoring": state.but(rule="anchored"),
        "normalising": normalised.but(coupling=equal),
        "clamping": state.but(clamp=True),
        "stopping early": state.but(layers=_EARLY),
        "a thousandth of the coupling": state.but(coupling=state.coupling / 1000),
    }
    return {name: follow(specimen, one.smoothing) for name, one in tried.items()}


def _cures(specimen: Specimen, state: LabState) -> Answer:
    courses, sick = cures(specimen, state), follow(specimen, state.smoothing).macro_f1
    works = {name: _against_layer0(course) == 0 for name, course in courses.items()}
    listed = "; ".join(
        f"{name} {course.macro_f1[-1]:.3f} ({'a cure' if works[name] else 'no cure'})"
        for name, course in courses.items()
    )
    return Answer(
        0 if all(works.values()) else 1 if any(works.values()) else 2,
        f"Layer 0 scores {sick[0]:.3f}, and the untreated layers {sick[-1]:.3f}. With {listed}.",
    )


_EARLY = 3
_DEMO = LabState(run=DEMO, layers=20)
_CIRCLES = LabState(homophily=0.92, balance=0.4, layers=5)
_OPPOSITES = LabState(homophily=0.15, balance=0.5, layers=10)
_DIRECTIONS = ("Better than layer 0", "About the same", "Worse than layer 0")

LESSONS = (
    Lesson(
        "Neighbours can correct a mistake",
        "The neighbours make mistakes as often. After three layers of listening to them, how "
        "good are the predictions?",
        _DIRECTIONS,
        (
            _step(
                "Each dot is an article, judged from its text alone. The crosses are wrong. "
                "Lines join articles that the same people shared.",
                _DEMO,
                layers=0,
                colour="effect",
            ),
            _step(
                "Drag the layer back to 0 and forward again. A mistake is usually outvoted, "
                "because neighbours seldom make the same one.",
                _DEMO,
                layers=3,
                colour="effect",
            ),
            _step(
                "Here is one step on paper. Article A leans the wrong way: see what each neighbour "
                "adds.",
                _DEMO,
                view="hand",
                layers=3,
                layer=1,
            ),
        ),
        _last_layer,
    ),
    Lesson(
        "Too many layers",
        "Three layers helped. How good are the predictions after twenty?",
        _DIRECTIONS,
        (
            _step("Three layers have tidied up the demo's circles of friends.", _DEMO, layers=3),
            _step(
                "Press Play. Each layer brings in opinions from further away, until every town "
                "agrees with itself. Watch confidence rise as the score falls.",
                _DEMO,
            ),
            _step(
                "Where the circles are less well separated, the commoner class takes everything. "
                "Drag the layer from 0 to the end.",
                LabState(),
                layer=0,
            ),
            _step(
                "The same happens on real rumours, with the paper's own coupling.",
                _DEMO,
                run=TWITTER15,
            ),
            _step(
                "GCN layers blur too, but end grey where mean-field layers end certain.",
                _DEMO,
                view="methods",
            ),
        ),
        _last_layer,
    ),
    Lesson(
        "One prolific account",
        "One account now shares every hoax in a circle, and three reliable articles for each. How "
        "many of that circle's hoaxes are still caught?",
        ("Most", "About half", "Few or none"),
        (
            _step(
                "Here ordinary users share two articles each, and five layers get most of "
                "every circle right.",
                _CIRCLES,
            ),
            _step("Find the circle that changed colour.", _CIRCLES, hubs=1),
            _step(
                "Now each user has one vote for each article, to spread over the others that they "
                "shared. The circle comes back.",
                _CIRCLES,
                hubs=1,
                damp_prolific=True,
            ),
        ),
        _hub,
    ),
    Lesson(
        "When neighbours disagree by nature",
        "When does smoothing begin to do harm?",
        ("At the first layer", "Only after a few layers", "Never"),
        (
            _step(
                "These users share a hoax together with the article that refutes it, so 85% of the "
                "links join opposites.",
                _OPPOSITES,
                layers=0,
                colour="label",
            ),
            _step("There is no good layer to stop at.", _OPPOSITES, colour="effect"),
            _step(
                "The graph is still informative. With the compatibility matrix turned round, so "
                "that agreeing is what costs, the same layers help.",
                _OPPOSITES,
                colour="effect",
                compatibility="1,0;0,1",
            ),
        ),
        _first_layer,
    ),
    Lesson(
        "The cures",
        "We try anchoring, normalising, clamping, stopping early and a far weaker coupling, each "
        "alone. A cure must beat layer 0. How many do?",
        ("All of them", "Some of them", "None"),
        (
            _step("Twenty layers have over-smoothed the demo.", _DEMO),
            _step(
                "Anchoring: every layer starts again from the article's own evidence.",
                _DEMO,
                rule="anchored",
            ),
            _step(
                "Normalising: every article hears the same total. That tames much-shared articles, "
                "but the pull still adds up layer after layer. Try it with anchoring too.",
                _DEMO,
                normalise="row",
            ),
            _step(
                "Clamping: training articles pass on their true label. Only the others are scored.",
                _DEMO,
                clamp=True,
            ),
            _step(
                "Stopping early: the map shows how narrow the good region is.",
                _DEMO,
                view="map",
                layer=_EARLY,
            ),
        ),
        _cures,
        solved_at=0,
    ),
)


def step_state(lesson: int, step: int, open_specimen: Opener) -> LabState:
    """Both count from 1. A step's coupling is that on raw counts, so it is rescaled here."""
    state = LESSONS[lesson - 1].steps[step - 1].state.but(lesson=lesson, step=step)
    if state.normalise == "none":
        return state
    raw = state.but(normalise="none").smoothing
    return state.but(coupling=open_specimen(state).equal_coupling(raw, state.smoothing))
