import json
import subprocess
import sys

import polars as pl
import pytest
from sklearn.metrics import f1_score

from tests.invented import write


def test_import_train_export_list_remove(command, tables, tmp_path):
    code, out, _ = command("import", *tables, "--name", "news", "--json")
    imported = json.loads(out)
    assert (code, imported["articles"], imported["labels"]) == (
        0,
        360,
        {"hoax": 180, "reliable": 180},
    )

    flags = ["--split", "kfold", "--folds", "3", "--device", "cpu", "--set", "members=2", "--json"]
    figures = json.loads(command("train", "news", "--name", "first", *flags)[1])
    assert (figures["device"], figures["macro_f1_by_layer"][-1]) == ("cpu", figures["macro_f1"])
    assert "sentence" in figures["left_out"]

    command("export", "first", "--out", tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv")
    assert table.columns == [
        "id",
        "label",
        "fold",
        "prediction",
        "prediction_layer0",
        "p_hoax",
        "p_reliable",
        "unsure",
    ]
    folds = [
        f1_score(one["label"], one["prediction"], average="macro")
        for one in table.partition_by("fold")
    ]
    assert sum(folds) / 3 == pytest.approx(figures["macro_f1"])
    assert ((table["p_hoax"] > 0.5) == (table["prediction"] == "hoax")).all()

    assert "run first" in command("list")[1]
    assert command("remove", "news")[0] == 2
    assert command("remove", "first")[0] == command("remove", "news")[0] == 0
    assert json.loads(command("list", "--json")[1]) == {"datasets": [], "runs": []}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import absent.csv --name x", "does not exist"),
        ("train absent --name x", "There are: one"),
        ("train one --name x", "needs two classes"),
        ("train one --name x --preset best", "'gdmfn' or 'robert'"),
        ("train one --name x --set epoch=3", "Try: epochs"),
        ("train one --name x --set dropout=2", "less than 1"),
        ("train one --name x --set layers", "KEY=VALUE"),
        ("train one --name x --preset dmfn --set clamp=true", "through_layers"),
        ("train one --name x --device tpu", "not available"),
        ("export absent --out x.csv", "no run named"),
        ("export absent --out x.doc", "End its name in .csv"),
        ("predict absent one --out x.csv", "no run named"),
        ("verdicts one", "Give --out"),
        ("verdicts one --as-dataset x", "has a verdict yet"),
        ("remove absent", "no dataset or run"),
        ("ask", "Give either"),
        ("ask hello --model absent", "no trained model in absent"),
    ],
)
def test_a_mistake_exits_2_with_one_message_and_stores_nothing(
    command, tmp_path, home, arguments, cause
):
    command("import", write(tmp_path / "a.csv", "text,label\na,x\nb,x\n"), "--name", "one")
    code, out, error = command(*arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert len([*home.glob("*/*")]) == 1


def test_control_characters_in_data_do_not_reach_the_terminal(command, tmp_path):
    out = command(
        "import", write(tmp_path / "a.csv", "text,label\na,x\x07[b]y\n"), "--name", "one"
    )[1]
    assert "x [b]y 1" in out


def test_the_command_starts_without_the_heavy_libraries():
    script = "import sys, gdmfn.cli; print({'torch', 'polars', 'streamlit'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_storing_and_looking_at_a_run_needs_no_torch():
    modules = "gdmfn.workspace.store, gdmfn.ui.article_panel, gdmfn.ui.take_away"
    script = f"import sys, {modules}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
