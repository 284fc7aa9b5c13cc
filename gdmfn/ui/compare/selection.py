"""Which runs the page compares. The choice is kept in the link, by the runs' ids."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from gdmfn.comparing.comparison import Comparison
from gdmfn.studies.membership import studies
from gdmfn.ui.loaded import run_of
from gdmfn.workspace.catalog import Entry, Workspace

_OWN_CHOICE = ""


def choose_arms(workspace: Workspace) -> tuple[dict[str, Entry], str | None]:
    """The runs by the names to show, and which is the baseline."""
    known, runs = studies(workspace), {run.id: run for run in workspace.entries("run")}
    link = st.query_params
    # A study that has just ended names only its first run.
    if finished := link.pop("run", None):
        own = (name for name, arms in known.items() if next(iter(arms.values())).id == finished)
        link.from_dict({"study": name} if (name := next(own, None)) else {"runs": finished})
    wanted = _OWN_CHOICE if "runs" in link else link.get("study", next(iter(known), _OWN_CHOICE))
    picked = [id_ for id_ in link.get("runs", "").split("-") if id_]
    if (wanted and wanted not in known) or set(picked) - set(runs):
        st.warning("This link names a study or a run that is not in this workspace.")

    menu, baselines = st.columns(2)
    st.session_state["compared"] = wanted if wanted in known else _OWN_CHOICE
    study = menu.selectbox(
        "Study",
        [*known, _OWN_CHOICE],
        format_func=lambda name: name or "Runs of my own choice",
        key="compared",
        on_change=_switch,
    )
    arms = known.get(study, {})
    if not study:
        st.session_state["picked"] = [id_ for id_ in picked if id_ in runs]
        st.multiselect(
            "Runs",
            runs,
            format_func=lambda id_: runs[id_].name,
            key="picked",
            on_change=lambda: link.update(runs="-".join(st.session_state["picked"])),
        )
        arms = {runs[id_].name: runs[id_] for id_ in st.session_state["picked"]}
    with baselines:
        return arms, arm_menu("Baseline", "baseline", [*arms])


def arm_menu(label: str, name: str, arms: list[str], usual: int = 0) -> str | None:
    """Its choice is the link's `name`."""
    wanted, key = st.query_params.get(name), f"arm-{name}"
    st.session_state[key] = wanted if wanted in arms else arms[usual] if arms else None
    return st.selectbox(
        label,
        arms,
        key=key,
        on_change=lambda: st.query_params.update({name: st.session_state[key]}),
    )


def _switch() -> None:
    study = st.session_state["compared"]
    st.query_params.from_dict({"study": study} if study else {"runs": ""})


@st.cache_resource(max_entries=4, show_spinner="Comparing", hash_funcs={Entry: lambda one: one.id})
def comparison_of(arms: Mapping[str, Entry], baseline: str) -> Comparison:
    find = partial(Workspace().find, "dataset")
    runs = {name: run_of(run, find(run.details["dataset"])) for name, run in arms.items()}
    return Comparison(runs, baseline)
