"""What every saved figure shares."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from threading import Lock
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Matplotlib's names for the classes' shapes.
MARKERS = {"circle": "o", "triangle-up": "^", "square": "s", "diamond": "D", "triangle-down": "v"}
MARKERS |= {"star": "*", "cross": "P", "pentagon": "p", "x": "X"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Users' text is never read as mathematics, and stays text in an SVG.
_STYLE: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 10}
# The style is global, and visitors' downloads run on threads of their own.
_ONE_AT_A_TIME = Lock()


@contextmanager
def drawing(file: BytesIO, kind: str, width: float, height: float) -> Iterator["Figure"]:
    """A figure that is written to `file` as png or svg when the block ends. Sizes are in inches."""
    import matplotlib
    from matplotlib.figure import Figure

    # A label in a script that the font lacks is drawn as boxes in a PNG; an SVG keeps it.
    with _ONE_AT_A_TIME, matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        yield (figure := Figure((width, height), layout="constrained"))
        figure.savefig(file, format=kind, dpi=160)


def for_xml(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
