import re
import shlex

import numpy as np
import pytest

import gdmfn
from gdmfn import Settings
from gdmfn.files import APP_FOLDER
from gdmfn.views.registry import VIEWS
from tests.invented import write


def manual(name):
    return (APP_FOLDER / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_python_examples_run(tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual("usage"), re.DOTALL):
        exec(example, names)
    assert names["run"].macro_f1 > 0.7
    assert names["log_q"].requires_grad


@pytest.mark.parametrize("page", ["researchers", "audit", "workspace"])
def test_the_commands_run(page, tables, tmp_path, monkeypatch, command):
    """All but the one that serves the app."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gdmfn.studies.pools.side_by_side", lambda device: 1)
    gdmfn.load(*tables, name="news")
    gdmfn.train("news", name="first", views="words", layers=0)
    folds = gdmfn.folds("news", split="kfold")
    chances = np.random.default_rng(0).random(folds.height)
    for name in ("vectors", "probabilities"):
        folds.with_columns(p_hoax=chances, p_reliable=1 - chances).write_csv(f"{name}.csv")
    lines = "".join(re.findall(r"```sh\n(.*?)```", manual(page), re.DOTALL)).splitlines()
    for study in re.findall(r"```toml\n(.*?)```", manual(page), re.DOTALL):
        lines.append(f"gdmfn ablate {shlex.quote(str(write(tmp_path / 'study.toml', study)))}")
    assert lines
    for words in (shlex.split(line, comments=True) for line in lines if " app " not in line):
        if words[0] != "gdmfn":
            variable, path = words.pop(0).split("=")
            monkeypatch.setenv(variable, str(APP_FOLDER / path))
        quick = ["--set=epochs=1", "--set=folds=2"] * (words[1] == "ablate")
        code, _, errors = command(*words[1:], *quick)
        assert code == 0, errors


def test_every_link_leads_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}

    for page in [APP_FOLDER / "README.md", *APP_FOLDER.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                file,
                anchor,
            )


def test_every_setting_and_view_is_in_the_manual():
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual("usage")] == [
        "preset"
    ]
    assert all(f"`{name}`" in manual("method") for name in VIEWS)
