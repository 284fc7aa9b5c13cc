"""The Smoothing lab's figures as files."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from gdmfn.colours import GREY, UNSURE_SHAPE, class_colours, class_shapes
from gdmfn.exports.figures import MARKERS, drawing, for_xml
from gdmfn.graph.layout import Layout
from gdmfn.lab.course import Course
from gdmfn.lab.curves import Chart
from gdmfn.lab.landscape import CAUTION, DEPTHS, Landscape

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ACROSS, _MOST_IN_LEGEND = 4, 9


def course_figure(
    courses: Mapping[str, Course],
    charts: Sequence[Chart],
    layout: Layout,
    layer: int,
    caption: str,
    kind: str,
) -> bytes:
    """The graph of each course at `layer`, and then the charts."""
    from matplotlib.ticker import MaxNLocator

    rows = -(-(len(courses) + len(charts)) // _ACROSS)
    with drawing(file := BytesIO(), kind, 3.4 * _ACROSS, 3.1 * rows + 0.5) as figure:
        cells = iter(figure.subplots(rows, _ACROSS).ravel())
        for (name, course), axes in zip(courses.items(), cells, strict=False):
            _graph(axes, course, layout, at := min(layer, course.layers))
            axes.set(title=f"{name}, layer {at}", aspect="equal")
            axes.set_axis_off()
        for chart, axes in zip(charts, cells, strict=False):
            for line, dashes in zip(chart.lines, cycle(("-", "--", "-.", ":"))):
                axes.plot(line.values, dashes, color=line.colour, label=f" {for_xml(line.name)}")
            axes.axvline(layer, color=GREY, linewidth=0.6)
            axes.set(title=chart.title, xlabel="Layer")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            if len(chart.lines) > 1:
                axes.legend(frameon=False, fontsize=8)
        figure.supxlabel(fill(for_xml(caption), 180), fontsize=9)
    return file.getvalue()


def _graph(axes: "Axes", course: Course, layout: Layout, layer: int) -> None:
    called = np.where(course.unsure[layer], len(course.classes), course.called[layer])
    names = [*course.classes, "unsure"]
    colours, shapes = (
        [*class_colours(course.classes), GREY],
        [*class_shapes(course.classes), UNSURE_SHAPE],
    )
    for look in np.unique(called):
        points, size = layout.positions[called == look], min(25, 5000 / len(called))
        label = f" {for_xml(names[look])}"
        axes.scatter(
            points[:, 0],
            points[:, 1],
            size,
            colours[look],
            marker=MARKERS[shapes[look]],
            lw=0,
            label=label,
        )
    if len(names) <= _MOST_IN_LEGEND:
        axes.legend(frameon=False, fontsize=7, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0))


def map_figure(landscape: Landscape, caption: str, kind: str) -> bytes:
    from matplotlib.colors import TwoSlopeNorm

    lowest, start, highest = landscape.colour_range
    with drawing(file := BytesIO(), kind, 8.5, 7.5) as figure:
        axes = figure.add_subplot(xlabel="Coupling", ylabel="Layers")
        norm = TwoSlopeNorm(start, lowest, highest)
        figure.colorbar(
            axes.pcolormesh(
                *map(np.arange, landscape.macro_f1.shape[::-1]),
                landscape.macro_f1,
                cmap="RdBu",
                norm=norm,
            ),
            label="Macro-F1 (white is layer 0's)",
        )
        axes.set_xticks(range(len(landscape.couplings)), [f"{c:g}" for c in landscape.couplings])
        axes.set_yticks(range(len(DEPTHS)), map(str, DEPTHS))
        axes.tick_params("x", rotation=90)
        for (name, point), marker in zip(landscape.marks.items(), "*D", strict=False):
            axes.plot(*landscape.cell(*point), marker, ms=11, mfc="white", mec="black", label=name)
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
        figure.supxlabel(fill(for_xml(f"{caption} {CAUTION}"), 120), fontsize=9)
    return file.getvalue()
