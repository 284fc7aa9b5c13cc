from dataclasses import replace

import numpy as np
import pytest

from gdmfn.data.stages import Stage
from gdmfn.exports.picture import Picture
from gdmfn.exports.report import Report, report_bytes
from gdmfn.training.summary import Scoring
from gdmfn.ui.subject import Subject
from gdmfn.workspace.catalog import Workspace


@pytest.mark.parametrize("caveats", [[], ["These are in another language."]])
def test_a_stages_accuracy_is_given_only_where_it_applies(demo_run, caveats):
    subject = Subject(Workspace().find("dataset", "demo"), Workspace().find("run", "demo"))
    summary = demo_run.summary.model_copy(
        update={
            "early": {Stage.TEXT: demo_run.summary.measured(Stage.TEXT)},
            "scoring": Scoring(articles=1, caveats=caveats, doubt=None),
        }
    )
    run = replace(demo_run, summary=summary, stages=np.full_like(demo_run.stages, Stage.TEXT))
    picture = Picture(run.dataset, run.links, subject.layout(), run, (len(run.dataset) - 1,))
    page = report_bytes(Report(picture, subject.verdicts())).decode()
    assert ("Given only the text" in page) == (not caveats)
