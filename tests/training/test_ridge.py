import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.linear_model import Ridge

from gdmfn.calibration import class_weights
from gdmfn.training.ridge import Design, fit_ridges
from gdmfn.views.base import Features


@pytest.mark.parametrize("stored_as", [np.asarray, sp.csr_array])
def test_every_fit_and_penalty_equals_scikit_learns(stored_as):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 25)).astype(np.float32)
    targets, trained = rng.choice(3, 60, p=[0.6, 0.25, 0.15]), rng.random((2, 60)) < 0.7
    design = Design(Features(stored_as(values), np.ones(60, bool)), np.arange(60), "cpu")
    duals, outputs = fit_ridges({design: 1.0}, targets, trained, (0.5, 4), 3, "cpu")

    scaled = np.c_[values / np.sqrt(np.square(values).sum(1).mean()), np.ones(60)]
    for fit, mask in enumerate(trained):
        balance = class_weights(targets[mask], 3)[targets[mask]]
        for place, penalty in enumerate((0.5, 4)):
            model = Ridge(penalty, fit_intercept=False)
            model.fit(scaled[mask], np.eye(3)[targets[mask]] - 1 / 3, balance)
            np.testing.assert_allclose(outputs[:, fit, place], model.predict(scaled), atol=0.04)
            weights, bias = design.weights(duals[:, fit, place])
            folded = torch.from_numpy(values) @ weights + bias
            np.testing.assert_allclose(folded, outputs[:, fit, place], atol=1e-4)
