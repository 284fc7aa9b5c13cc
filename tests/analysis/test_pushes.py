import numpy as np
import pytest

import gdmfn
from gdmfn.analysis.pushes import pushes, users_between
from tests.invented import QUICK, relabelled


@pytest.mark.parametrize("rule", ["paper", "anchored"])
@pytest.mark.parametrize(
    ("normalise", "coupling", "extras"),
    [("none", 0.05, False), ("row", 2, True), ("symmetric", 2, True)],
)
def test_pushes_add_up_to_the_change_in_log_odds(demo, rule, normalise, coupling, extras):
    labels = [None, *(f"{label}-{row % 2}" for row, label in enumerate(demo.articles["label"][1:]))]
    smoothing = {"rule": rule, "normalise": normalise, "coupling": coupling, "layers": 3}
    run = gdmfn.train(
        relabelled(demo, labels),
        views="words",
        clamp=extras,
        damp_prolific=extras,
        **smoothing,
        **QUICK,
    )
    for row in range(0, len(demo), 40):
        for what_if, layers in ((False, run.beliefs.layers), (True, run.what_if.layers)):
            found = pushes(run, row, what_if)
            assert found.by_article.sum() == pytest.approx(found.after - found.before, abs=1e-9)
            stored = np.log(layers[:, row, found.winner] / layers[:, row, found.runner_up])
            assert [found.before, found.after] == pytest.approx(stored[[0, -1]], abs=1e-4)
            assert all(users_between(demo, row, other) for other in found.strongest(5))
