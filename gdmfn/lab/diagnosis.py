"""One sentence, computed from a course's numbers, on what is happening at a layer."""

from typing import Literal, NamedTuple

from gdmfn.analysis.words import NOTICEABLE, counted
from gdmfn.lab.course import Course

Condition = Literal[
    "start",
    "no edges",
    "oscillation",
    "too weak",
    "collapse",
    "over-smoothing",
    "harm",
    "past the best",
    "help",
    "no gain",
]
_ONE_COLOUR, _SWELLING = 0.85, 0.1
_OSCILLATING_SHARE = 0.01
_WELL_PAST = 0.02


class Diagnosis(NamedTuple):
    condition: Condition
    sentence: str


def diagnose(course: Course, layer: int) -> Diagnosis:
    f1, now = course.macro_f1[: layer + 1], {k: v[layer] for k, v in course.measures.items()}
    first, last, best = f1[0], f1[-1], int(f1.argmax())
    tally = f"{now['fixed']:,} fixed, {now['broken']:,} broken"
    move = f"macro-F1 {first:.3f} → {last:.3f}"
    if not course.has_edges:
        return Diagnosis("no edges", "No article has a neighbour, so the layers change nothing.")
    if not layer:
        return Diagnosis(
            "start",
            f"Before any layer each article is judged alone, and {now['accuracy']:.0%} are right.",
        )
    if now["oscillating"] > _OSCILLATING_SHARE * course.scored:
        return Diagnosis(
            "oscillation",
            f"Oscillation: neighbours keep swapping opinions, so {now['oscillating']:,} of the "
            f"calls flip back and forth instead of settling ({move}).",
        )
    if not course.measures["changed"][: layer + 1].any():
        return Diagnosis("too weak", "The pull of the neighbours has changed no prediction.")
    if last > first + NOTICEABLE:
        if last < f1[best] - _WELL_PAST:
            return Diagnosis(
                "past the best",
                f"Past the best: macro-F1 peaked at {f1[best]:.3f} at layer {best} and is down to "
                f"{last:.3f}, though still above the {first:.3f} of layer 0.",
            )
        return Diagnosis("help", f"Neighbours are correcting mistakes: {tally} ({move}).")
    if last > first - NOTICEABLE:
        return Diagnosis(
            "no gain", f"The layers fix about as much as they break: {tally} ({move})."
        )
    largest = int(course.shares[layer].argmax())
    share, before = course.shares[layer, largest], course.shares[0, largest]
    if share >= max(_ONE_COLOUR, before + _SWELLING):
        return Diagnosis(
            "collapse",
            f"Collapse into one colour: {share:.0%} of the articles are now called "
            f"“{course.classes[largest]}”, up from {before:.0%}, and the model is "
            f"{now['confidence']:.0%} sure on average ({move}).",
        )
    if f1[best] > first + NOTICEABLE:
        return Diagnosis(
            "over-smoothing",
            f"Over-smoothing: neighbours helped for {counted(best, 'layer')}, but now they drown "
            f"each article's own evidence, with {tally} ({move}).",
        )
    return Diagnosis(
        "harm", f"Neighbours have not helped at any layer, and now harm: {tally} ({move})."
    )
