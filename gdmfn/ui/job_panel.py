"""Following a background job from any tab."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import streamlit as st

from gdmfn.jobs.job import Job, Status
from gdmfn.jobs.runner import jobs, restart, submit
from gdmfn.jobs.tasks import DemoTask, LayoutTask, Task
from gdmfn.progress import duration
from gdmfn.ui import charts
from gdmfn.ui.visitors import fit_to_show
from gdmfn.ui.widgets import errors_shown, literal, select
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.manifest import Kind


def start(workspace: Workspace, task: Task, job: Job | None = None) -> Job:
    job = submit(workspace, task, job)
    _watched().add(job.id)
    return job


def follow(
    workspace: Workspace,
    kind: str,
    makes: Kind | None = None,
    dataset: str | None = None,
    then: str | None = None,
) -> bool:
    """Show the running and interrupted jobs of a kind, and why the latest failed, if it did.

    The result of a job that this tab saw running becomes the page's choice, or opens on the page
    `then`. Returns whether any job that the app started is still running.
    """
    running = False
    found = [job for job in jobs(workspace) if job.task.kind == kind]
    if dataset:
        found = [job for job in found if getattr(job.task, "dataset", None) == dataset]
    for age, job in enumerate(found):
        status = job.status()
        if status.state == "running":
            running |= not status.foreground
            _watched().add(job.id)
            _live(job, cancellable=True)
        elif makes and status.result and job.id in _watched():
            _watched().remove(job.id)
            _show_result(workspace, makes, status.result, then)
        elif status.state == "interrupted" and not status.dismissed:
            _ending(job, status)
            with st.container(horizontal=True):
                _action("Start it again", job, partial(restart, workspace, job))
                _action("Dismiss", job, job.dismiss, "tertiary")
        elif not status.result and age == 0 and not status.dismissed:
            _ending(job, status)
            _action("Dismiss", job, job.dismiss, "tertiary")
    return running


def wait_for(workspace: Workspace, task: DemoTask | LayoutTask) -> None:
    """Start a task that the page cannot do without, even for a visitor, and show it to its end."""
    key = f"needed-{task.model_dump_json()}"
    job: Job | None = st.session_state.get(key)
    if job is None or not job.folder.exists() or job.status().state == "done":
        job = st.session_state[key] = submit(workspace.for_owner(), task)
    if (status := job.status()).state in ("running", "done"):
        _live(job, cancellable=False)
    else:
        _ending(job, status)
        st.button("Try again", on_click=lambda: st.session_state.pop(key))


def _show_result(workspace: Workspace, kind: Kind, id_: str, page: str | None) -> None:
    chosen: dict[Kind, str] = {kind: id_}
    if kind == "run":
        chosen["dataset"] = workspace.find("run", id_).details["dataset"]
    for one in chosen:
        select(one, chosen[one])
    if page:
        st.switch_page(f"pages/{page}.py", query_params={str(kind): id_})
    st.rerun()


def _action(
    label: str,
    job: Job,
    act: Callable[[], None],
    look: Literal["secondary", "tertiary"] = "secondary",
) -> None:
    """Not a callback, whose errors would show as a traceback."""
    if st.button(label, key=f"{label}-{job.id}", type=look):
        with errors_shown():
            act()
            _watched().add(job.id)
            st.rerun()


def _watched() -> set[str]:
    return st.session_state.setdefault("watched-jobs", set())


@st.fragment(run_every=0.7)
def _live(job: Job, cancellable: bool) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    with st.container(border=True):
        name = getattr(job.task, "name", "")
        text = f"{name}: {status.stage}" if name else status.stage
        if status.seconds_left is not None:
            text += f" ({duration(status.seconds_left)} left)"
        st.progress(min(status.fraction, 1.0), literal(text))
        if status.notice not in (None, status.stage):
            st.text(status.notice)
        if cancellable:
            st.caption(
                "This was started from the command line."
                if status.foreground
                else "This goes on if you reload or close the tab."
            )
            _action("Cancel", job, job.cancel)
        if cancellable and status.curve:
            figure = charts.learning_curves(status.curve)
            charts.show(figure, "Loss by epoch for each network", 260, key=f"curve-{job.id}")


def _ending(job: Job, status: Status) -> None:
    if status.error:
        st.error(literal(fit_to_show(status.error)))
    elif status.state == "cancelled":
        st.info("Cancelled. Nothing was stored.")
    else:
        name = getattr(job.task, "name", "")
        work = f"The work on '{name}'" if name else "The work"
        cause = "perhaps by a restart or a lack of memory"
        st.error(literal(f"{work} was interrupted, {cause}. Earlier work is intact."))
