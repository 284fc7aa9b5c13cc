import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import GCNConv

import gdmfn
from gdmfn.data.assemble import assemble
from gdmfn.graph import subgraphs
from gdmfn.model.branches import RecurrentOverSentences, UserGcn, batch_of
from gdmfn.progress import SILENT
from gdmfn.views.base import Features
from gdmfn.views.registry import view_named


def folded(engagements, inputs, rule="symmetric"):
    rows = np.arange(len(engagements))
    nodes, pooling = subgraphs.fold_subgraphs(sp.csr_array(engagements), rows, inputs, rule)
    return Features(np.zeros((len(rows), 0), "f4"), engagements.any(1), nodes, pooling)


def plain_gcn(branch, adjacency, inputs, rule):
    """Two layers of torch-geometric on an explicit graph, which has no self-loops yet."""
    if rule != "symmetric":
        adjacency = adjacency + np.eye(len(adjacency))
        adjacency /= adjacency.sum(axis=int(rule == "row"), keepdims=True)
    targets, sources = adjacency.nonzero()
    edges = torch.tensor(np.array([sources, targets])), torch.tensor(adjacency[targets, sources])
    states = torch.from_numpy(inputs)
    for index, ours in enumerate([branch.first, branch.second]):
        layer = GCNConv(ours.in_channels, ours.out_channels, normalize=rule == "symmetric")
        layer.lin, layer.bias = ours.lin, ours.bias
        states = layer(states.relu() if index else states, edges[0], edges[1].float())
    return states.mean(0)


@pytest.mark.parametrize("rule", ["symmetric", "row", "column"])
@given(seed=st.integers(0, 10**6), density=st.sampled_from([0.15, 0.4, 0.9]))
def test_the_folded_gnn_is_gcnconv_on_the_explicit_user_graph(rule, seed, density):
    rng = np.random.default_rng(seed)
    engagements = (rng.random((6, 14)) < density).astype(np.float32)
    engagements[0, 0] = 1
    inputs = rng.normal(size=(14, 3)).astype(np.float32)
    features = folded(engagements, inputs, rule)
    branch = UserGcn(features, 8)
    for bias in (branch.first.bias, branch.second.bias):
        bias.data = torch.tensor(rng.normal(size=8), dtype=torch.float32)
    rows = np.flatnonzero(features.present)[::-1].copy()
    ours = branch(batch_of(features, rows, "cpu"))
    user_graph = engagements.T @ engagements * (1 - np.eye(14))
    theirs = torch.stack(
        [
            plain_gcn(branch, user_graph[np.ix_(users, users)], inputs[users], rule)
            for users in map(np.flatnonzero, engagements[rows])
        ]
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad((y**2).sum(), branch.parameters()) for y in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_folding_in_blocks_changes_nothing_and_a_crowd_is_one_row(monkeypatch):
    rng = np.random.default_rng(0)
    engagements = (rng.random((9, 30)) < 0.3).astype(np.float32)
    engagements[4] = 0
    inputs = rng.normal(size=(30, 2)).astype(np.float32)
    whole = folded(engagements, inputs)
    monkeypatch.setattr(subgraphs, "_PAIRS_AT_A_TIME", 5)
    parts = folded(engagements, inputs)
    np.testing.assert_allclose(parts.owners @ parts.items, whole.owners @ whole.items, atol=1e-6)
    assert len(folded(np.ones((1, 100_000), "f4"), np.ones((100_000, 2), "f4")).items) == 1


def test_robert_reads_each_body_in_order_and_without_padding():
    rng = np.random.default_rng(0)
    items, values = rng.normal(size=(7, 4)).astype("f4"), rng.normal(size=(3, 9)).astype("f4")
    owners = sp.csr_array((np.ones(7), np.arange(7), [0, 2, 2, 7]))
    features = Features(values, np.ones(3, bool), items, owners)
    branch = RecurrentOverSentences(features, 6)
    found = branch(batch_of(features, slice(None), "cpu"))
    assert found.shape == (3, branch.outputs)
    gain = np.float32(5.5 / 4**0.5)
    items, titles = gain * items, gain * values[:, :4]
    for row, body in enumerate([items[:2], items[:0], items[2:]]):
        b = branch.body(torch.from_numpy(body))[1][0].flatten() if len(body) else torch.zeros(12)
        h, f = branch.title(torch.from_numpy(titles[row])), torch.from_numpy(values[row, 4:])
        torch.testing.assert_close(found[row], torch.cat([b, h, b * h, b - h, f]))


def test_roberts_features_count_what_title_and_body_share(tiny_model):
    table = {
        "title": ["Otters seize ferry terminal", "Otters seize ferry", None],
        "text": ["Otters seize ferry. " * 40, "Bridge sings loudly.", "Bridge sings."],
    }
    dataset = assemble(pl.DataFrame(table))
    view = view_named("robert", gdmfn.Settings(robert_encoder=tiny_model))
    state, features = view.fit(dataset, SILENT)
    overlap = view._overlap(state, dataset)
    assert overlap[:, :3].tolist() == [[3, 2, 1], [0, 0, 0], [0, 0, 0]]
    assert (overlap[0, 3:] > 0.5).all()
    np.testing.assert_allclose(overlap[1:, 3:], 0, atol=1e-4)
    assert np.diff(features.owners.indptr).tolist() == [32, 1, 1]


@pytest.mark.parametrize("with_features", [True, False])
def test_the_robert_preset_learns_without_layers_and_scores_again(demo, tiny_model, with_features):
    titles = [
        f"{'bad' if label == 'hoax' else 'good'} {row}"
        for row, label in enumerate(demo.articles["label"])
    ]
    dataset = assemble(demo.articles.with_columns(title=pl.Series(titles)).drop("group"))
    settings = {"robert_encoder": tiny_model, "robert_features": with_features}
    run = gdmfn.train(dataset, preset="robert", epochs=3, folds=2, name="kept", **settings)
    assert run.macro_f1 > 0.9
    assert len(run.macro_f1_by_layer) == 1
    again = gdmfn.open_run("kept").predict(dataset)
    assert (again["prediction"] == run.table()["prediction"]).mean() > 0.99
