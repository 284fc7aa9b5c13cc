import numpy as np
import scipy.sparse as sp
import torch

from gdmfn import Settings
from gdmfn.model.network import Inputs, MultiViewNetwork
from gdmfn.views.base import Features


def features(dense):
    return {
        "dense": Features(dense.astype(np.float32), np.array([True, False])),
        "sparse": Features.of_sparse(sp.csr_array(np.eye(2))),
    }


def test_an_absent_view_has_no_say():
    network = MultiViewNetwork(features(np.ones((2, 3))), 2, Settings())
    before, after = (
        network.score(Inputs.of(features(np.full((2, 3), value)), "cpu")) for value in (0, 5)
    )
    assert not torch.equal(before[0], after[0])
    assert torch.equal(before[1], after[1])


def test_no_tensor_is_made_off_the_networks_device():
    views = features(np.ones((2, 3)))
    network = MultiViewNetwork(views, 2, Settings()).to("meta")
    network(Inputs.of(views, "meta")).sum().backward()
    assert {weight.grad.device.type for weight in network.parameters()} == {"meta"}
