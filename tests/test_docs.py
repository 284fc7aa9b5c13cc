import re

from gdmfn import Settings
from gdmfn.files import APP_FOLDER
from gdmfn.views.registry import VIEWS


def manual(name):
    return (APP_FOLDER / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_python_examples_run(tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual("usage"), re.DOTALL):
        exec(example, names)
    assert names["run"].macro_f1 > 0.7
    assert names["log_q"].requires_grad


def test_every_setting_and_view_is_in_the_manual():
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual("usage")] == [
        "preset"
    ]
    assert all(f"`{name}`" in manual("method") for name in VIEWS)
