import pytest

from gdmfn import Settings, UserError
from gdmfn.jobs.runner import jobs, new_job, remove, submit
from gdmfn.jobs.tasks import DemoTask, ImportTask, TrainTask, demo_run
from gdmfn.progress import SILENT
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Workspace
from tests.invented import write
from tests.workspace.helpers import wait


@pytest.fixture
def endless(demo):
    dataset = store.save_dataset(Workspace(), demo, "news")
    settings = Settings(views="timeseries", epochs=10_000, patience=10_000)
    yield TrainTask(dataset=dataset.id, settings=settings, name="run")
    for job in jobs(Workspace()):
        job.cancel()


def test_the_same_work_twice_is_one_job_which_cancel_stops(endless):
    job = submit(Workspace(), endless)
    assert submit(Workspace(), endless.model_copy(update={"name": "again"})) == job
    running = wait(job, lambda status: status.curve)
    with pytest.raises(UserError, match="A job is using"):
        remove(Workspace(), Workspace().find("dataset", "news"), with_runs=True)
    job.cancel()
    assert (job.status().state, running.process()) == ("cancelled", None)
    assert not Workspace().entries("run")


def test_a_killed_job_shows_as_interrupted_and_frees_the_next(endless):
    first = submit(Workspace(), endless)
    running = wait(first, lambda status: status.curve)
    short = endless.model_copy(update={"settings": Settings(views="words", epochs=1)})
    second = submit(Workspace(), short)
    wait(second, lambda status: "Waiting" in status.stage)
    running.process().kill()
    assert wait(first).state == "interrupted"
    assert wait(second).result == Workspace().find("run", "run").id


def test_a_failed_import_gives_its_cause_and_keeps_no_upload():
    write(new_job(Workspace()).folder / "status.json", "")  # as a power cut leaves it
    job = new_job(Workspace())
    upload = write(job.uploads / "a.zip", "not a zip")
    status = wait(submit(Workspace(), ImportTask(paths=[upload], name="a"), job))
    assert status.error.startswith("a.zip is damaged")
    assert not upload.exists()
    assert not Workspace().entries("dataset")


def test_on_the_demo_a_few_layers_help_and_many_harm():
    entry = DemoTask().run(Workspace(), SILENT)
    scores = [layer.macro_f1 for layer in store.load_summary(entry).by_layer]
    assert scores[3] > scores[0] + 0.05
    assert scores[-1] < scores[0] - 0.05
    assert demo_run(Workspace()) == entry == DemoTask().run(Workspace(), SILENT)
