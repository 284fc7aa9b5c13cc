import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st

from gdmfn import EdgeGraph, MeanField, SharedUserGraph, UserError

NORMALISATIONS = st.sampled_from(["none", "row", "symmetric"])


def dense_graph(engagements, normalise="none", damp=False):
    b = torch.tensor(engagements.toarray(), dtype=torch.float64)
    weights = 1 / (b.sum(0) - 1).clamp(min=1) if damp else 1
    a = ((b * weights) @ b.T).fill_diagonal_(0)
    degree = torch.where(a.sum(1) > 0, a.sum(1), 1)
    return {
        "none": a,
        "row": a / degree[:, None],
        "symmetric": a / (degree[:, None] * degree).sqrt(),
    }[normalise]


def equations(logits, a, coupling, m, layers, rule):
    first = q = logits.softmax(1)
    for _ in range(layers):
        q = ((q if rule == "paper" else first).log() - coupling * a @ q @ m).softmax(1)
    return q


def random_engagements(seed, articles=9):
    rng = np.random.default_rng(seed)
    return sp.csr_array(rng.random((articles, rng.integers(1, 12))) < rng.uniform(0, 0.6))


@pytest.mark.parametrize("rule", ["paper", "anchored"])
@pytest.mark.parametrize("explicit", [False, True])
@given(
    st.integers(0, 999),
    st.integers(2, 4),
    st.integers(1, 5),
    NORMALISATIONS,
    st.booleans(),
    st.booleans(),
)
def test_values_and_gradients_equal_the_dense_equations(
    rule, explicit, seed, classes, layers, normalise, damp, own_compatibility
):
    torch.manual_seed(seed)
    engagements = random_engagements(seed)
    graph = SharedUserGraph(engagements, damp, normalise=normalise)
    if explicit:
        weights = sp.csr_array(dense_graph(engagements, damp=damp).numpy())
        graph = EdgeGraph(weights, normalise=normalise)
    logits = torch.randn(9, classes, dtype=torch.float64, requires_grad=True)
    coupling = torch.nn.Parameter(torch.rand((), dtype=torch.float64))
    m = 1 - torch.eye(classes, dtype=torch.float64)
    if own_compatibility:
        m = torch.nn.Parameter(torch.rand_like(m))
    module = MeanField(coupling, layers, rule, m if own_compatibility else None)

    ours = module(logits, graph).exp()
    theirs = equations(logits, dense_graph(engagements, normalise, damp), coupling, m, layers, rule)
    torch.testing.assert_close(ours, theirs)
    inputs, probe = [logits, *module.parameters()], torch.randn_like(ours)
    assert len(inputs) == 2 + own_compatibility
    torch.testing.assert_close(
        torch.autograd.grad(ours, inputs, probe), torch.autograd.grad(theirs, inputs, probe)
    )


def test_a_directed_graph_has_the_transposed_gradient():
    graph = EdgeGraph(sp.csr_array(np.triu(np.arange(16.0).reshape(4, 4), 1)), normalise="row")
    logits = torch.randn(4, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: MeanField(0.7, 2)(x, graph), logits)


def test_a_clamped_article_passes_on_its_label():
    graph = torch.tensor([[0.0, 1], [1, 0]])
    logits, known = torch.tensor([[0.0, 0], [9, 0]]), torch.tensor([[0.0, 0], [0, 1]])
    result = MeanField(coupling=2, layers=1)(logits, graph, known)
    assert (result[0, 1] - result[0, 0]).item() == pytest.approx(2)


def test_huge_coupling_and_certain_beliefs_stay_finite():
    logits = torch.tensor([[0, -torch.inf]] * 4 + [[-torch.inf, 0]] * 5)
    beliefs = MeanField(1e6, 50)(logits, SharedUserGraph(random_engagements(3))).exp()
    torch.testing.assert_close(beliefs.sum(1), torch.ones(9))


def test_an_account_that_touches_everything_costs_one_pass():
    size = 300_000  # its edges would number 9e10
    graph = SharedUserGraph(sp.csr_array(np.ones((size, 1))))
    assert (graph @ torch.ones(size, 1)).unique().tolist() == [size - 1]


def test_new_articles_join_either_kind_of_graph():
    engagements = sp.csr_array([[1, 1, 0], [0, 1, 0], [1, 1, 1], [0, 0, 1]])
    a = dense_graph(engagements)
    by_users = SharedUserGraph(engagements[:2, :2]).extended(engagements[2:])
    by_edges = EdgeGraph(sp.csr_array(a[:2, :2].numpy())).extended(sp.csr_array(a[2:].numpy()))
    for graph in (by_users, by_edges):
        torch.testing.assert_close(graph @ torch.eye(4, dtype=torch.float64), a)


def test_an_unknown_rule_is_refused():
    with pytest.raises(UserError, match="'paper' or 'anchored'"):
        MeanField(rule="other")


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu():
    graph, logits = SharedUserGraph(random_engagements(1)), torch.randn(9, 3)
    torch.testing.assert_close(MeanField()(logits.cuda(), graph).cpu(), MeanField()(logits, graph))
