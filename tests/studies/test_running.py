import json

import numpy as np
import pytest

import gdmfn
from gdmfn.files import APP_FOLDER
from gdmfn.studies import running
from gdmfn.studies.plan import Study, read_study
from gdmfn.training import fold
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
def study(tables, tmp_path, monkeypatch):
    """It runs in this process: the pools have tests of their own."""
    monkeypatch.setattr("gdmfn.studies.pools.side_by_side", lambda device: 1)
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
    stored, save = [], running.store.save_run

    def counted(workspace, run, dataset, name, rename):
        stored.append(name.removeprefix("trial: "))
        if len(stored) == 2:
            raise KeyboardInterrupt
        return save(workspace, run, dataset, name, rename)

    monkeypatch.setattr(running.store, "save_run", counted)
    text = STUDY.replace('add = ["sentence"]', "hidden = 7")
    assert command("ablate", write(study, text))[0] != 0
    code, table, _ = command("ablate", study)
    assert code == 0 and table.count(" ± 0.") == 3
    command("ablate", write(study, text.replace("layers = 0", "layers = 1")))
    assert stored == ["words", "offline", "offline", "users", "words"]
    assert gdmfn.compare("trial").runs["words"].summary.settings.layers == 1


def ablated(command, *options):
    quick = "--split=kfold", "--set=members=2", "--set=epochs=3"
    code, out, error = command("ablate", "news", *quick, *options, "--json")
    assert code == 0, error
    return {arm["arm"]: arm for arm in json.loads(out)}


def test_views_are_added_and_left_out_among_those_that_the_data_has(study, command):
    arms = ablated(
        command,
        "--preset=dmfn",
        "--views=words,timeseries",
        "--add-each=users,gnn",
        "--leave-one-out",
    )
    assert {name: arm["views"] for name, arm in arms.items()} == {
        "base": ["words", "timeseries"],
        "+ users": ["words", "timeseries", "users"],
        "+ gnn": ["words", "timeseries", "gnn"],
        "+ all": ["words", "timeseries", "users", "gnn"],
        "without words": ["timeseries"],
        "without timeseries": ["words"],
    }
    assert arms["base"]["difference"] is None
    assert arms["+ users"]["difference"]["estimate"] == pytest.approx(
        arms["+ users"]["macro_f1"] - arms["base"]["macro_f1"]
    )
    plan = Study.of({"dataset": "news", "leave_one_out": True})
    usable = plan.all_arms(lambda arm: ["words", "users"])
    assert [arm.settings.views for arm in usable] == [("words", "users"), ("users",), ("words",)]


def test_arms_that_differ_only_after_training_share_it_and_score_as_if_alone(
    study, command, monkeypatch
):
    fits, fit = [], fold.fit_ensemble
    monkeypatch.setattr(fold, "fit_ensemble", lambda *given: fits.append(1) or fit(*given))
    grid = "--grid=coupling=0.01,0.1", "--grid=graph=users,text"
    arms = ablated(command, "--views=words,timeseries", "--with-and-without-layers", *grid)
    assert (len(arms), len(fits)) == (7, 4)
    shared = gdmfn.open_run(arms["coupling=0.1, graph=text"]["run"])
    alone = gdmfn.train("news", **shared.summary.settings.model_dump())
    assert np.array_equal(shared.beliefs.probabilities, alone.beliefs.probabilities)


def test_a_grid_over_presets_gives_each_its_own_views():
    study = Study.of({"dataset": "news", "preset": "dmfn", "grid": {"preset": ["gdmfn", "robert"]}})
    assert [len(arm.settings.views) for arm in study.all_arms()] == [4, 7, 1]


def test_a_graph_that_cannot_be_had_fails_only_its_own_arm(study, command):
    out = command("ablate", "news", "--views=words", "--grid=graph=users,source", "--json")[1]
    assert [bool(arm["error"]) for arm in json.loads(out)] == [False, False, True]


def test_a_network_trained_through_its_layers_is_not_shared():
    arms = Study.of({"dataset": "news", "preset": "dmfn", "with_and_without_layers": True})
    through, without, afterwards = (arm.settings.training_key for arm in arms.all_arms())
    assert through != without == afterwards


def test_baselines_learn_and_correct_and_smooth_improves_on_its_regression(study, command):
    scores = {
        k: v["macro_f1"] for k, v in ablated(command, "--views=words", "--baselines=all").items()
    }
    assert scores.pop("majority") == pytest.approx(1 / 3, abs=0.01)
    assert len(scores) == 7 and min(scores.values()) > 0.6
    assert scores["correct-and-smooth"] > scores["logistic"] + 0.05


@pytest.mark.parametrize("name", ["correct-and-smooth", "naive-bayes", "decision-tree", "svm"])
@pytest.mark.parametrize("split", ["kfold", "time"])
def test_baselines_score_at_chance_on_random_labels(demo, name, split):
    labels = np.random.default_rng(0).permutation(demo.articles["label"].to_numpy())
    settings = {"views": "words,users,timeseries", "split": split, "members": 1, "baseline": name}
    run = gdmfn.train(relabelled(demo, labels), **settings)
    assert run.accuracy == pytest.approx(0.5, abs=0.08 if split == "kfold" else 0.16)
    with pytest.raises(gdmfn.UserError, match="no model"):
        run.predict(demo)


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
        ("layers = 0", 'baseline = "oracle"', "baseline cannot be 'oracle'"),
        ("[[arms]]", "[arms", "not TOML"),
    ],
)
def test_a_mistake_in_the_file_is_found_before_any_training(study, command, old, new, message):
    code, _, error = command("ablate", write(study, STUDY.replace(old, new)))
    assert code == 2 and message in error
    assert json.loads(command("list", "--json")[1])["runs"] == []


def test_the_benchmarks_studies_use_three_seeds():
    studies = [Study.of(read_study(path)) for path in APP_FOLDER.glob("benchmarks/*.toml")]
    arms = [arm for study in studies for arm in study.all_arms()]
    assert arms and min(arm.settings.seeds for arm in arms) >= 3
