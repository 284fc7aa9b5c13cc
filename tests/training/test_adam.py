from copy import deepcopy

import torch

from gdmfn.training.adam import Adam


def loss(layers, rows, step):
    hidden = rows @ layers[0].weight.T.contiguous()
    return (layers[1](hidden) if step % 2 else hidden).square().mean()


def test_steps_are_exactly_those_of_torch_also_where_a_parameter_is_sometimes_unused():
    torch.manual_seed(0)
    ours = torch.nn.ModuleList([torch.nn.Linear(5, 3), torch.nn.Linear(3, 3)])
    theirs, start = deepcopy(ours), ours[1].weight.clone()
    adam = Adam(ours.parameters(), 0.01, 1e-4)
    reference = torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-4, fused=True)
    for step, rows in enumerate(torch.randn(6, 8, 5)):
        adam.descend(loss(ours, rows, step))
        reference.zero_grad()
        loss(theirs, rows, step).backward()
        reference.step()
    assert all(map(torch.equal, ours.parameters(), theirs.parameters()))
    assert not torch.equal(ours[1].weight, start)
