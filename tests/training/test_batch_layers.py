import numpy as np
import pytest
import torch

from gdmfn.graph.links import Links
from gdmfn.settings import GraphChoice, Smoothing
from gdmfn.training.batch_layers import BatchLayers
from gdmfn.training.smoothing import Smoother


@pytest.mark.parametrize("smoothing", [Smoothing(), Smoothing(normalise="row", coupling=2)])
def test_a_batch_hears_the_whole_graph_and_a_full_one_has_the_true_gradient(demo, smoothing):
    smoother = Smoother(Links.of(demo, GraphChoice()))
    logits = torch.randn(len(demo), 2, generator=torch.Generator().manual_seed(0))
    layers = BatchLayers(smoother, smoothing, "cpu")
    layers.survey(logits)
    exact = smoother.states(logits.requires_grad_(), smoothing, None)[-1]

    for rows in (np.arange(0, len(demo), 7), np.arange(len(demo))):
        batched = layers(logits[rows], torch.from_numpy(rows), layers.edges_within(rows))
        torch.testing.assert_close(batched, exact[rows], atol=1e-3, rtol=1e-3)
    ours, true = (torch.autograd.grad(one[:, 0].sum(), logits)[0] for one in (batched, exact))
    torch.testing.assert_close(ours, true, atol=1e-2, rtol=1e-2)
