"""Following a background job from any tab."""

import streamlit as st

from gdmfn.jobs.job import Job, Status
from gdmfn.jobs.runner import jobs, submit
from gdmfn.jobs.tasks import Task, TrainTask
from gdmfn.progress import duration
from gdmfn.ui import charts
from gdmfn.ui.server import is_read_only
from gdmfn.ui.widgets import literal, select
from gdmfn.workspace.catalog import Kind, Workspace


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
    """Show the running jobs of a kind, and why the latest came to nothing, if it did.

    The result of a job that this tab saw running becomes the page's choice, or opens on the page
    `then`. Returns whether any job is still running.
    """
    if is_read_only():
        return False
    running = False
    found = [job for job in jobs(workspace) if job.task.kind == kind]
    if dataset:
        found = [job for job in found if getattr(job.task, "dataset", None) == dataset]
    for age, job in enumerate(found):
        status = job.status()
        if status.state == "running":
            running = True
            _watched().add(job.id)
            _live(job, cancellable=True)
        elif makes and status.result and job.id in _watched():
            _watched().remove(job.id)
            select(makes, status.result)
            if then:
                st.switch_page(f"pages/{then}.py", query_params={str(makes): status.result})
            if isinstance(job.task, TrainTask) and job.task.test:
                select("dataset", workspace.find("run", status.result).details["dataset"])
                st.rerun()
        elif not status.result and age == 0 and not status.dismissed:
            _ending(status)
            st.button("Dismiss", key=f"dismiss-{job.id}", on_click=job.dismiss, type="tertiary")
    return running


def wait_for(workspace: Workspace, task: Task) -> None:
    """Start a task that the page cannot do without, and show it until it ends."""
    key = f"needed-{task.model_dump_json()}"
    job: Job | None = st.session_state.get(key)
    if job is None or not job.folder.exists() or job.status().state == "done":
        job = st.session_state[key] = submit(workspace, task)
    if (status := job.status()).state in ("running", "done"):
        _live(job, cancellable=False)
    else:
        _ending(status)
        st.button("Try again", on_click=lambda: st.session_state.pop(key))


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
        if status.notice:
            st.text(status.notice)
        if cancellable:
            st.caption("This goes on if you reload or close the tab.")
            st.button("Cancel", key=f"cancel-{job.id}", on_click=job.cancel)
        if cancellable and status.curve:
            figure = charts.learning_curves(status.curve)
            charts.show(figure, "Loss by epoch for each network", 260, key=f"curve-{job.id}")


def _ending(status: Status) -> None:
    if status.error:
        st.error(literal(status.error))
    elif status.state == "cancelled":
        st.info("Cancelled. Nothing was stored.")
    else:
        st.error(
            "The work was interrupted, perhaps by a restart or a lack of memory. "
            "Nothing was stored: start it again."
        )
