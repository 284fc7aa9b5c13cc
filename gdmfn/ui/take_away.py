"""Buttons that save what a page shows. Each file is made only when its button is pressed."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl
import streamlit as st

from gdmfn.exports.picture import PICTURE_FORMATS, Picture
from gdmfn.exports.report import MOST_ARTICLES, Report, report_bytes
from gdmfn.exports.tables import TABLE_FORMATS
from gdmfn.graph.layout import Layout
from gdmfn.ui.subject import Subject

_NAMES = {".csv": "CSV", ".xlsx": "Excel", ".png": "PNG", ".svg": "SVG", ".gexf": "GEXF for Gephi"}


def table_buttons(name: str, table: Callable[[], pl.DataFrame]) -> None:
    def written(suffix: str) -> bytes:
        return TABLE_FORMATS[suffix](table())

    for suffix in (".csv", ".xlsx"):
        file_button(
            f"{name.capitalize()} as {_NAMES[suffix]}", name + suffix, partial(written, suffix)
        )


def picture_buttons(subject: Subject, layout: Layout, ringed: Sequence[int]) -> None:
    picture = _picture(subject, layout, ringed)
    for suffix, written in PICTURE_FORMATS.items():
        file_button(f"Graph as {_NAMES[suffix]}", f"graph{suffix}", partial(written, picture))


def figure_buttons(name: str, figure: Callable[[str], bytes]) -> None:
    """`figure` is given png or svg."""
    for kind in ("svg", "png"):
        file_button(f"Figure as {kind.upper()}", f"{name}.{kind}", partial(figure, kind))


def report_button(subject: Subject, rows: Sequence[int], label: str) -> None:
    if not (layout := subject.layout()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        with_accounts = st.checkbox("with account names")
    report = Report(
        _picture(subject, layout, rows[:MOST_ARTICLES]), subject.verdicts(), with_accounts
    )
    with button:
        file_button(label, "report.html", partial(report_bytes, report))


def _picture(subject: Subject, layout: Layout, ringed: Sequence[int]) -> Picture:
    return Picture(subject.dataset, subject.links, layout, subject.run, tuple(ringed))


def file_button(label: str, file: str, content: Callable[[], bytes]) -> None:
    st.download_button(label, content, file, on_click="ignore", icon=":material/download:")
