import json
import time

import pytest
from streamlit.testing.v1 import AppTest

from gdmfn.files import APP_FOLDER


def wait(job, until=lambda status: status.state != "running"):
    for _ in range(1200):
        if until(status := job.status()):
            return status
        time.sleep(0.1)
    pytest.fail(f"still {status.stage}")


def page(name, **query):
    shown = AppTest.from_file(str(APP_FOLDER / "pages" / f"{name}.py"), default_timeout=60)
    shown.query_params.update(query)
    return shown.run()


def press(shown, label):
    next(one for one in shown.button if one.label == label).click().run()
    assert not shown.exception


def edit_manifest(entry, change):
    path = entry.folder / "manifest.json"
    manifest = json.loads(path.read_bytes())
    change(manifest)
    path.write_text(json.dumps(manifest))


def contents(folder):
    """Every file but the locks, which are empty and stay."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}
