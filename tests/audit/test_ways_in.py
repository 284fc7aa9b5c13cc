import json

import pytest
from streamlit.testing.v1 import AppTest

import gdmfn
from gdmfn.audit.finding import Finding
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import save_dataset
from tests.audit.planted import IS_FAKE, LABELS, days, planted

MARKUP = "<b>fake</b>"


@pytest.fixture
def leaky():
    labels = [MARKUP if label == "fake" else label for label in LABELS]
    sources = [f"<i>{label}{row % 12}" for row, label in enumerate(LABELS)]
    return save_dataset(Workspace(), planted(label=labels, source=sources), "leaky")


def test_the_command_reports_and_stores_a_cleaned_copy(command, leaky):
    code, output, _ = command("audit", "leaky")
    assert (code, output.splitlines()[0]) == (0, "The source predicts the label (source)")
    result = json.loads(command("audit", "leaky", "--clean", "fair", "--json")[1])
    assert [Finding(**one).kind for one in result["findings"]] == ["source"]
    assert result["cleaned"]["name"] == "fair"
    assert gdmfn.open_dataset("fair").articles["group"].n_unique() == 12


def test_there_is_no_copy_of_a_dataset_with_nothing_to_clean(command):
    save_dataset(Workspace(), planted(), "fine")
    code, _, errors = command("audit", "fine", "--clean", "finer")
    assert (code, len(Workspace().entries("dataset"))) == (2, 1)
    assert "found nothing" in errors


def test_findings_are_shown_when_no_copy_can_be_made(command):
    save_dataset(Workspace(), planted(published=days(1000 * IS_FAKE)), "apart")
    code, output, errors = command("audit", "apart", "--clean", "fair")
    assert (code, len(Workspace().entries("dataset"))) == (2, 1)
    assert output.startswith("The date predicts the label (time)")
    assert "found nothing" not in errors
    assert "The date predicts" in command("audit", "apart", "--clean", "fair", "--json")[2]


def section():
    from gdmfn.ui.audit_view import leakage_audit
    from gdmfn.workspace.catalog import Workspace

    leakage_audit(Workspace(), Workspace().find("dataset", "leaky"))


@pytest.mark.parametrize("read_only", [False, True])
def test_the_page_audits_on_request_and_keeps_markup_as_text(leaky, read_only, make_read_only):
    if read_only:
        make_read_only()
    app = AppTest.from_function(section, default_timeout=60).run()
    assert not app.get("plotly_chart")
    app.button[0].click().run()
    figure = json.loads(app.get("plotly_chart")[0].proto.spec)
    assert figure["data"][0]["name"] == "&lt;b&gt;fake&lt;/b&gt;"
    assert figure["layout"]["yaxis"]["ticktext"][0] == "&lt;i&gt;fake0"
    assert [one.label for one in app.button] == ([] if read_only else ["Make the cleaned copy"])
