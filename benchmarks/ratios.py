"""GDMFN beside its peers on PHEME, one after the other in one run.

python -m benchmarks.ratios pheme.tar.xz PEERS_PYTHON [pipeline] [node2vec] [gnn] [study]

PEERS_PYTHON is the Python of an environment with benchmarks/peers/requirements.txt installed.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.measuring import gdmfn, measured, seconds_of
from benchmarks.peers import textbook
from gdmfn import Dataset, Settings, load
from gdmfn.model.branches import UserGcn, batch_of
from gdmfn.progress import SILENT
from gdmfn.views.base import learn_scaling, standardised
from gdmfn.views.gnn import user_inputs
from gdmfn.views.registry import view_named

DMFN = "--preset=dmfn", "--split=kfold"
# Walks a user, their length and the window, from the least work up.
_EFFORTS = ((1, 10, 3), (1, 20, 3), (2, 20, 3), (4, 20, 5), (10, 20, 5))
_SAME_SCORE_WITHIN = 0.005
_STUDIES = {
    "five sets of views": {
        "base": [],
        "without tfidf": ["--views=word2vec,node2vec,timeseries"],
        "without word2vec": ["--views=tfidf,node2vec,timeseries"],
        "without node2vec": ["--views=tfidf,word2vec,timeseries"],
        "without timeseries": ["--views=tfidf,word2vec,node2vec"],
    },
    "five smoothings after training": {
        str(layers): ["--set=through_layers=false", f"--set=layers={layers}"]
        for layers in (5, 0, 1, 2, 10)
    },
}
_STUDY_OPTIONS = ["--leave-one-out"], ["--set=through_layers=false", "--grid=layers=0,1,2,10"]


def pipeline(archive: str, peers: str, home: Path) -> None:
    theirs = measured(sys.executable, "-m", textbook.__name__, archive, peers)
    importing = gdmfn(home, "import", archive, "--name=cold")
    training = gdmfn(home, "train", "cold", "--name=cold", *DMFN, "--json")
    again = gdmfn(home, "train", "cold", "--name=warm", *DMFN, "--json")
    plain, ours = json.loads(theirs.output), json.loads(training.output)
    total, fitting = importing.seconds + training.seconds, json.loads(again.output)["seconds"]
    print(
        f"pipeline: {total:.1f} s (import {importing}; train {training}) for macro-F1 "
        f"{ours['macro_f1']:.3f}, against {theirs} for {plain['macro_f1']:.3f}: "
        f"{theirs.seconds / total:.1f} times\n"
        f"training alone: {fitting:.1f} s against {plain['training_seconds']:.1f} s: "
        f"{plain['training_seconds'] / fitting:.1f} times"
    )


def node2vec(archive: str, peers: str, home: Path) -> None:
    """The peers are not charged for listing the user graph's edges, which they need."""
    dataset, found = load(archive), []
    view = view_named("node2vec", Settings())
    seconds = seconds_of(lambda: found.append(view.fit(dataset.without_labels(), SILENT)[1].values))
    print(
        f"node2vec: {seconds:.1f} s for macro-F1 {(target := _downstream(found[0], dataset)):.3f}"
    )
    crowds = np.split(dataset.engagements.indices, dataset.engagements.indptr[1:-1])
    for peer in ("pecanpy", "fastnode2vec"):
        for effort in _EFFORTS:
            vectors, theirs = textbook.embed_users(
                [one.tolist() for one in crowds], peers, peer, effort
            )
            score = _downstream(textbook.mean_vectors(crowds, vectors, 128), dataset)
            print(
                f"  {peer} {effort}: {theirs:.1f} s for {score:.3f}: {theirs / seconds:.1f} times"
            )
            if score >= target - _SAME_SCORE_WITHIN:
                break


def _downstream(vectors: np.ndarray, dataset: Dataset) -> float:
    model = LogisticRegression(C=0.05, class_weight="balanced", max_iter=500)
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    return cross_val_score(model, vectors, dataset.targets, cv=folds, scoring="f1_macro").mean()


def gnn(archive: str, peers: str, home: Path) -> None:
    """Forward and backward over every article, in float32. Neither side's set-up is timed."""
    from torch_geometric.nn import GCNConv, global_mean_pool
    from torch_geometric.nn.conv.gcn_conv import gcn_norm
    from torch_geometric.utils import from_scipy_sparse_matrix, to_torch_csr_tensor

    dataset = load(archive)
    features, engagements = (
        view_named("gnn", Settings()).fit(dataset, SILENT)[1],
        dataset.engagements,
    )
    branch, batch = UserGcn(features, 100), batch_of(features, slice(None), "cpu")

    by_user, crowds = engagements.T.tocsr(), np.split(engagements.indices, engagements.indptr[1:-1])
    graphs = sp.block_diag([by_user[users] @ by_user[users].T for users in crowds], "csr")
    graphs.setdiag(0)
    graphs.eliminate_zeros()
    with warnings.catch_warnings(action="ignore"):
        adjacency = to_torch_csr_tensor(
            *gcn_norm(*from_scipy_sparse_matrix(graphs), engagements.nnz)
        )
    inputs = user_inputs(dataset.users, engagements)
    nodes = torch.from_numpy(standardised(learn_scaling(inputs), inputs)[engagements.indices])
    article = torch.arange(len(dataset)).repeat_interleave(torch.tensor([*map(len, crowds)]))
    first, second = (GCNConv(width, 100, normalize=False) for width in (nodes.shape[1], 100))
    first.load_state_dict(branch.first.state_dict())
    second.load_state_dict(branch.second.state_dict())

    def plain() -> torch.Tensor:
        return global_mean_pool(second(first(nodes, adjacency).relu(), adjacency), article)

    gap = (plain() - branch(batch)).abs().max().item()
    ours = seconds_of(lambda: branch(batch).square().sum().backward(), 5)
    theirs = seconds_of(lambda: plain().square().sum().backward(), 5)
    print(f"gnn: {ours:.3f} s against {theirs:.3f} s: {theirs / ours:.1f} times, within {gap:.0e}")


def study(archive: str, peers: str, home: Path) -> None:
    """Three seeds, with the features cached."""
    gdmfn(home, "import", archive, "--name=study")
    gdmfn(home, "train", "study", "--name=features", *DMFN, "--set=epochs=1")
    for (name, arms), options in zip(_STUDIES.items(), _STUDY_OPTIONS, strict=True):
        together = gdmfn(home, "ablate", "study", *DMFN, "--seeds=3", *options)
        alone = sum(
            gdmfn(home, "train", "study", f"--name={name} {arm}", *DMFN, "--seeds=3", *own).seconds
            for arm, own in arms.items()
        )
        print(f"{name}: {together} against {alone:.1f} s: {alone / together.seconds:.1f} times")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pipeline, node2vec, gnn, study)}
    for chosen in sys.argv[3:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[chosen](sys.argv[1], sys.argv[2], Path(folder))
