import json

import numpy as np
import pytest

import gdmfn
from gdmfn.files import APP_FOLDER
from gdmfn.jobs.tasks import TrainTask
from gdmfn.progress import SILENT
from gdmfn.studies.baseline_arms import score_baseline
from gdmfn.studies.plan import read_study
from tests.invented import relabelled, write

STUDY = """
dataset = "news"
split = "kfold"
seeds = 2
members = 1
epochs = 3
views = ["words"]

[[arms]]
name = "words"
layers = 0

[[arms]]
name = "offline"
add = ["sentence"]

[[arms]]
name = "users"
add = ["users"]
without = ["words"]
"""


@pytest.fixture
def study(tables, tmp_path):
    gdmfn.load(*tables, name="news")
    return write(tmp_path / "trial.toml", "\ufeff" + STUDY.replace("\n", "\r\n"))


def test_arms_share_folds_and_one_that_lacks_a_view_fails_alone(study, command):
    code, out, error = command("ablate", study, "--json")
    words, offline, users = json.loads(out)
    assert code == 2 and "1 of the 3 arms failed" in error
    assert "sentence view cannot be used" in offline["error"] and offline["run"] is None
    assert (words["views"], users["views"]) == (["words"], ["users"])
    runs = [gdmfn.open_run(arm["run"]) for arm in (words, users)]
    assert np.array_equal(runs[0].beliefs.fold, runs[1].beliefs.fold)
    assert [len(run.summary.scores) for run in runs] == [2, 2]


def test_a_stopped_study_resumes_and_an_edited_arm_runs_again(study, command, monkeypatch):
    started, run = [], TrainTask.run

    def counted(task, *arguments):
        started.append(task.name.removeprefix("trial: "))
        if len(started) == 2:
            raise KeyboardInterrupt
        return run(task, *arguments)

    monkeypatch.setattr(TrainTask, "run", counted)
    text = STUDY.replace('add = ["sentence"]', "hidden = 7")
    assert command("ablate", write(study, text))[0] != 0
    code, table, _ = command("ablate", study)
    assert code == 0 and table.count("±") == 3
    command("ablate", write(study, text.replace("layers = 0", "layers = 1")))
    assert started == ["words", "offline", "offline", "users", "words"]


BASELINES = """
dataset = "news"
split = "kfold"
views = ["words", "timeseries"]
members = 2
arms = [{baseline = "logistic"}, {baseline = "correct-and-smooth"}]
"""


def test_correct_and_smooth_improves_on_its_logistic_regression_and_is_kept(
    study, command, monkeypatch
):
    _, out, _ = command("ablate", write(study, BASELINES), "--json")
    alone, smoothed = (arm["macro_f1"] for arm in json.loads(out))
    assert alone > 0.7 and smoothed > alone + 0.05
    monkeypatch.setattr("gdmfn.studies.baseline_arms.logistic", None)
    assert f"{smoothed:.3f}" in command("ablate", study)[1]


def test_baselines_score_at_chance_on_random_labels(demo, tmp_path):
    labels = np.random.default_rng(0).permutation(demo.articles["label"].to_numpy())
    settings = gdmfn.Settings(views="words,users", split="kfold", members=2)
    for name in ("logistic", "correct-and-smooth"):
        scores = score_baseline(name, relabelled(demo, labels), settings, tmp_path, SILENT)
        assert scores.accuracy == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("layers = 0", "seeds = 5", "Arms share their seeds"),
        ("layers = 0", "layer = 0", "no setting 'layer'"),
        ('add = ["users"]', 'add = ["user"]', "no view 'user'"),
        ('add = ["users"]', 'add = "users"', "arms.2.add is wrong"),
        ('"offline"', '"words"', "have one name"),
        ('dataset = "news"', "", "Name a stored dataset"),
        ('"news"', '"olds"', "no dataset named 'olds'"),
        ("layers = 0", 'baseline = "oracle"', "arms.0.baseline is wrong"),
        ("[[arms]]", "[arms", "not TOML"),
    ],
)
def test_a_mistake_in_the_file_is_found_before_any_training(study, command, old, new, message):
    code, _, error = command("ablate", write(study, STUDY.replace(old, new)))
    assert code == 2 and message in error
    assert json.loads(command("list", "--json")[1])["runs"] == []


def test_the_benchmarks_studies_use_three_seeds():
    arms = [arm for path in APP_FOLDER.glob("benchmarks/*.toml") for arm in read_study(path)[1]]
    assert arms and min(arm.settings.seeds for arm in arms) >= 3
