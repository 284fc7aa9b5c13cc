import shutil
from pathlib import Path

import numpy as np
import polars as pl

import gdmfn
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts

STORED = Path(__file__).parent.parent / "stored"


def test_a_format_1_workspace_opens_and_still_scores(home):
    shutil.copytree(STORED / "format-1", home)
    run, exported = gdmfn.open_run("run"), pl.read_csv(STORED / "format-1.csv")
    assert run.dataset.labels == {"hoax": 20, "reliable": 20}
    assert Verdicts(Workspace()).on(run.dataset)["row", "verdict"].rows() == [(1, "satire")]
    for table in (run.table(), run.predict(run.dataset)):
        assert table["prediction"].equals(exported["prediction"])
        np.testing.assert_allclose(table["p_hoax"], exported["p_hoax"], atol=1e-4)
