import json
import subprocess
import time
from concurrent.futures import wait

import numpy as np
import psutil
import pytest

import gdmfn
from benchmarks.live_app import GDMFN
from gdmfn.jobs.runner import jobs
from gdmfn.studies import pools
from gdmfn.workspace.catalog import Workspace

SETTINGS = {"views": "words,timeseries", "split": "kfold", "members": 1, "epochs": 4, "seeds": 2}
OPTIONS = [*(f"--set={key}={one}" for key, one in SETTINGS.items()), "--grid=hidden=3,4,5"]


@pytest.fixture
def news(tables):
    return gdmfn.load(*tables, name="news")


def assert_as_if_trained_alone(output):
    arms = json.loads(output)
    assert len(arms) == 4
    for arm in arms[1:3]:
        run = gdmfn.open_run(arm["run"])
        alone = gdmfn.train("news", hidden=run.summary.settings.hidden, **SETTINGS)
        assert np.array_equal(run.beliefs.probabilities, alone.beliefs.probabilities)
        assert np.array_equal(run.calls_by_seed, alone.calls_by_seed)


def test_a_killed_study_leaves_no_worker_and_goes_on_where_it_was(news, home, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    command = [*GDMFN, "ablate", "news", *OPTIONS, "--json"]
    study = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while not (first := Workspace().entries("run")) and study.poll() is None:
        time.sleep(0.01)
    workers = study.children(recursive=True)
    study.kill()
    study.wait()
    assert [job.status().state for job in jobs(Workspace())] == ["interrupted"]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    assert len(workers) >= min(2, psutil.cpu_count(logical=False) - 1)
    assert not [one for one in workers if one.is_running() and one.status() != "zombie"]
    assert json.loads(output)[0]["run"] == first[-1].name
    assert_as_if_trained_alone(output)


def test_ray_gives_the_same_results_though_a_worker_is_killed(news, command, monkeypatch):
    pytest.importorskip("ray")
    submit, killed = pools._Ray.submit, []

    def then_kill(pool, *arguments, **options):
        future = submit(pool, *arguments, **options)
        while not killed and not wait([future], 0.02).done:
            for one in psutil.Process().children(recursive=True):
                if one.is_running() and "ray::_on_ray" in "".join(one.cmdline()):
                    one.kill()
                    killed.append(one)
        return future

    monkeypatch.setattr(pools._Ray, "submit", then_kill)
    code, output, errors = command("ablate", "news", *OPTIONS, "--json", "--ray")
    assert code == 0, errors
    assert killed
    assert_as_if_trained_alone(output)
