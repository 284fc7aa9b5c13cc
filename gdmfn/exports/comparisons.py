"""A comparison as a table for a paper, or as a forest plot. Each carries its method."""

import re
from collections.abc import Callable
from functools import partial
from io import BytesIO
from textwrap import fill, shorten

import polars as pl

from gdmfn.colours import BLUE, GREY, VERMILION
from gdmfn.comparing.comparison import Comparison
from gdmfn.exports.figures import drawing, for_xml
from gdmfn.exports.tables import csv_bytes

# A colour and a filled or open mark, so that colour is not the only signal.
FINDING_LOOKS = {
    "better": (BLUE, True),
    "worse": (VERMILION, True),
    "no clear difference": (GREY, False),
}
_LATEX = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", "±": r"$\pm$", "−": "$-$", "“": "``", "”": "''", "Š": r"\v{S}", "á": r"\'a"},
}


def printed_table(comparison: Comparison) -> list[list[str]]:
    """The headings, and then a row an arm."""

    def signed(value: float) -> str:
        return f"{value:+.3f}".replace("-", "−")

    rows = [["Arm", "Macro-F1", "Difference", "95% interval", "Finding"]]
    for arm in comparison.table().iter_rows(named=True):
        spread = "" if arm["deviation"] is None else f" ± {arm['deviation']:.3f}"
        gap = ["", ""]
        if arm["difference"] is not None:
            gap = [signed(arm["difference"]), f"{signed(arm['low'])} to {signed(arm['high'])}"]
        rows.append([arm["arm"], f"{arm['macro_f1']:.3f}{spread}", *gap, arm["finding"]])
    return rows


def _csv(comparison: Comparison) -> bytes:
    """The caption is in a column, so that the file stays a plain table."""
    first = pl.int_range(pl.len()) == 0
    caption = pl.when(first).then(pl.lit(comparison.method()))
    return csv_bytes(comparison.table().with_columns(caption=caption))


def _markdown(comparison: Comparison) -> bytes:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_{}\[\]<>|$!&~#@:])", r"\\\1", " ".join(text.split()))

    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in printed_table(comparison)]
    lines.insert(1, "|---|--:|--:|--:|---|")
    return "\n".join([*lines, "", escaped(comparison.method()), ""]).encode()


def _latex(comparison: Comparison) -> bytes:
    def escaped(text: str) -> str:
        return " ".join(for_xml(text).split()).translate(str.maketrans(_LATEX))

    head, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in printed_table(comparison))
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(comparison.method())}}}"]
    lines += [r"\begin{tabular}{lrrrl}", r"\hline", head, r"\hline", *rows, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""]).encode()


def forest_figure(comparison: Comparison, kind: str) -> bytes:
    differences = comparison.differences
    with drawing(file := BytesIO(), kind, 8, 1.9 + 0.35 * len(differences)) as figure:
        axes = figure.add_subplot(xlabel=for_xml(f"Macro-F1, less that of {comparison.baseline}"))
        axes.axvline(0, color="black", linewidth=0.8)
        for place, one in enumerate(differences.values()):
            colour, filled = FINDING_LOOKS[one.finding]
            axes.plot([one.low, one.high], [place, place], color=colour)
            axes.plot(one.estimate, place, "o", color=colour, mfc=colour if filled else "white")
        places = range(len(differences))
        axes.set_yticks(places, [shorten(for_xml(name), 50) for name in differences])
        axes.secondary_yaxis("right").set_yticks(places, map(comparison.finding, differences))
        axes.set_ylim(len(differences) - 0.4, -0.6)
        figure.supxlabel(fill(for_xml(comparison.method()), 125), fontsize=8)
    return file.getvalue()


COMPARISON_FORMATS: dict[str, Callable[[Comparison], bytes]] = {
    ".csv": _csv,
    ".md": _markdown,
    ".tex": _latex,
    ".svg": partial(forest_figure, kind="svg"),
    ".png": partial(forest_figure, kind="png"),
}
