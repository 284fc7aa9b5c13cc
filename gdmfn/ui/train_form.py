"""Starting a training. The settings are generated from the Settings record."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdmfn.devices import choose_device
from gdmfn.jobs.runner import submit
from gdmfn.jobs.tasks import LayoutTask, TrainTask
from gdmfn.settings import PRESET_VIEWS, GraphChoice, Preset, Settings, Split
from gdmfn.ui.idle_gpu import idle_gpu_advice
from gdmfn.ui.job_panel import start
from gdmfn.ui.widgets import literal
from gdmfn.views.registry import all_views
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.store import load_layout

_PRESET_NAMES: dict[Preset, str] = {
    "auto": "auto: adapts to your data (recommended)",
    "dmfn": "dmfn: the first paper's four views",
    "gdmfn": "gdmfn: with user graphs and Tetrathlon (slow without a GPU)",
    "robert": "robert: BERT over title and sentences (slow without a GPU)",
}
_DEVICE_NAMES = {"cuda": "the NVIDIA GPU", "mps": "the Apple GPU", "cpu": "the processor"}


def train_form(workspace: Workspace, dataset: Entry, beside_menu: DeltaGenerator) -> None:
    preset = beside_menu.selectbox("Preset", _PRESET_NAMES, format_func=_PRESET_NAMES.__getitem__)
    asked = st.query_params.get("split")
    split = asked if asked in get_args(Split) else None
    with st.expander("More settings"):
        suggested = f"{dataset.name}-{preset}"
        naming, testing = st.columns(2)
        name = naming.text_input("Name of the run", placeholder=suggested).strip()
        others = {one.id: one.name for one in workspace.entries("dataset") if one.id != dataset.id}
        test = testing.selectbox(
            "Test on another dataset",
            others,
            None,
            others.__getitem__,
            placeholder="No: split this one",
        )
        values = _settings(Settings.of(preset=preset, split=split))
    settings = Settings.of(**values)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
        device = choose_device(settings.device)
        how = f", with the {settings.split} split" if settings.split else ""
        st.caption(f"Will train on {_DEVICE_NAMES[device.partition(':')[0]]} (`{device}`){how}.")
    if advice := idle_gpu_advice():
        st.info(literal(advice), icon=":material/memory:")
    if pressed:
        name = name or suggested
        start(
            workspace,
            TrainTask(dataset=dataset.id, test=test, settings=settings, name=name, rename=True),
        )
        # The likeliest layout is made meanwhile, so that the Graph page opens at once.
        if dataset.details["connected"] and not load_layout(workspace, dataset, GraphChoice()):
            submit(workspace, LayoutTask(dataset=dataset.id))


def _settings(defaults: Settings) -> dict[str, Any]:
    """What the user has typed, ready for `Settings.of`."""
    preset = defaults.preset
    values: dict[str, Any] = {"preset": preset}
    values["views"] = (
        st.multiselect(
            "Views",
            views := all_views(),
            placeholder=f"The preset's: {', '.join(PRESET_VIEWS[preset])}",
            help="\n".join(f"- `{name}`: {view.summary}" for name, view in views.items()),
        )
        or None
    )
    names = [name for name in Settings.model_fields if name not in values]
    for first in range(0, len(names), 4):
        for column, name in zip(st.columns(4), names[first : first + 4], strict=False):
            with column:
                default = getattr(defaults, name)
                # A field starts afresh when a link gives it another default.
                linked = f"-{default}" if name == "split" and default else ""
                value = _field(name, default, key=f"{preset}-{name}{linked}")
            # What is left alone may still follow from another setting, as layers do from baseline.
            if value != default or linked:
                values[name] = value
    return values


def _field(name: str, default: Any, key: str) -> Any:
    field = Settings.model_fields[name]
    optional = field.default is None
    kind = get_args(field.annotation)[0] if optional else field.annotation
    label = name.replace("_", " ").capitalize()
    common: dict[str, Any] = {"key": key, "help": field.description}
    if kind is bool or get_origin(kind) is Literal:
        options = [*([None] if optional else []), *(get_args(kind) or (True, False))]
        words = {None: "auto", True: "yes", False: "no"}
        return st.selectbox(
            label, options, options.index(default), lambda one: words.get(one, one), **common
        )
    if kind is str:
        return st.text_input(label, default, **common)
    number = {"step": 1} if kind is int else {"step": 0.01, "format": "%g"}
    return st.number_input(label, value=default, placeholder="auto", **number, **common)
