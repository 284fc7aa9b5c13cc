"""One colour and one shape for each class, the same on every page."""

from collections.abc import Sequence

import numpy as np

from gdmfn.data.class_names import WARNINGS

# Okabe and Ito's palette, then Paul Tol's: both stay distinct for colour-blind readers.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
_PALETTE = [BLUE, VERMILION, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933"]
# Plotly's names. The cross of an unsure article is none of them.
_SHAPES = [
    "circle",
    "triangle-up",
    "square",
    "diamond",
    "triangle-down",
    "star",
    "cross",
    "pentagon",
]
UNSURE_SHAPE = "x"
GREY, MAGENTA = "#8a8f98", "#c2185b"
# Apart from the classes' first colours. An answer that says nothing is there is grey.
ANSWER_COLOURS = {
    "clickbait": "#e69f00",
    "positive": GREEN,
    "negative": "#aa4499",
    "biased": "#7a6fd6",
    "toxic": "#cc3355",
}


def class_colours(classes: Sequence[str]) -> list[str]:
    """By the classes' order. Past eight the colours repeat; hovering tells those apart."""
    return [_PALETTE[place] for place in class_places(classes)]


def class_shapes(classes: Sequence[str]) -> list[str]:
    return [_SHAPES[place] for place in class_places(classes)]


def class_places(classes: Sequence[str]) -> list[int]:
    """Which of the eight looks each class takes."""
    order = list(classes)
    # Readers take the warm colour for the warning, so it must not fall to "real" beside "fake".
    if warning := next((name for name in order if name.lower() in WARNINGS), None):
        order.remove(warning)
        order.insert(_PALETTE.index(VERMILION), warning)
    place = {name: index for index, name in enumerate(order)}
    return [place[name] % len(_PALETTE) for name in classes]


def series_colours(count: int) -> list[str]:
    """For lines that are not classes."""
    return [_PALETTE[place % len(_PALETTE)] for place in range(count)]


def community_looks(communities: np.ndarray) -> list[tuple[str, str]]:
    """A colour and a shape for the largest few. The rest are grey."""
    return [*zip(_PALETTE, _SHAPES, strict=True)][: communities.max() + 1]
