"""DMFN as it would first be written, with the usual libraries and none of GDMFN's code.

python -m benchmarks.peers.textbook pheme.tar.xz PEERS_PYTHON
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import deepcopy
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import MultiLabelBinarizer, scale
from torch import Tensor, nn

Thread = dict[str, dict[str, Any]]


def read_threads(archive: str) -> tuple[list[Thread], np.ndarray]:
    threads: dict[tuple[str, str], Thread] = defaultdict(dict)
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".json") and (file := files.extractfile(member)):
                *_, label, thread, _, name = member.name.split("/")
                tweet = json.load(file)
                when = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y")
                facts = {"text": tweet["text"], "user": tweet["user"]["id"], "time": when}
                threads[label, thread][name] = facts
    return [*threads.values()], np.array([label == "rumours" for label, _ in threads], np.int64)


def embed_users(
    crowds: Iterable[Iterable[Any]], python: str, peer: str, effort: Iterable[int] = ()
) -> tuple[dict[str, np.ndarray], float]:
    """Each user's vector, and the peer's seconds from reading the edges to having the vectors."""
    weights = Counter(pair for crowd in crowds for pair in combinations(sorted(crowd), 2))
    with tempfile.TemporaryDirectory() as folder:
        edges, out = Path(folder, "edges.tsv"), Path(folder, "vectors.npz")
        edges.write_text("".join(f"{a}\t{b}\t{weight}\n" for (a, b), weight in weights.items()))
        script = Path(__file__).with_name("embed_users.py")
        subprocess.run([python, script, peer, edges, out, *map(str, effort)], check=True)
        with np.load(out) as found:
            return dict(zip(found["users"], found["vectors"], strict=True)), float(found["seconds"])


def mean_vectors(groups: Iterable[Iterable[Any]], vectors: Any, width: int) -> np.ndarray:
    known = ([vectors[str(one)] for one in group if str(one) in vectors] for group in groups)
    return scale([np.mean(rows, axis=0) if rows else np.zeros(width) for rows in known])


def make_views(threads: list[Thread], python: str) -> tuple[list[np.ndarray], np.ndarray]:
    """The four views, and the article graph."""
    texts = [[re.sub(r"https?://\S+", " ", t["text"]) for t in one.values()] for one in threads]
    tfidf = TfidfVectorizer(stop_words="english", max_features=5000, sublinear_tf=True)
    terms = tfidf.fit_transform(map(" ".join, texts)).toarray()
    words = [[*map(tfidf.build_analyzer(), thread)] for thread in texts]
    model = Word2Vec([tweet for thread in words for tweet in thread], min_count=2)
    crowds = [{tweet["user"] for tweet in thread.values()} for thread in threads]
    hourly = np.zeros((len(threads), 49))
    for row, thread in enumerate(threads):
        first = min(tweet["time"] for tweet in thread.values())
        for tweet in thread.values():
            hourly[row, min(48, int((tweet["time"] - first).total_seconds() // 3600))] += 1
    views = [
        terms,
        mean_vectors(([w for tweet in thread for w in tweet] for thread in words), model.wv, 100),
        mean_vectors(crowds, embed_users(crowds, python, "pecanpy")[0], 128),
        scale(np.log1p(hourly)),
    ]
    return views, shared_users(MultiLabelBinarizer(sparse_output=True).fit_transform(crowds))


def shared_users(engagements: sp.sparray) -> np.ndarray:
    graph = (engagements @ engagements.T).toarray()
    np.fill_diagonal(graph, 0)
    return graph


class Dmfn(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(nn.Linear(width, 100) for width in widths)
        self.head = nn.Sequential(
            nn.Dropout(0.9), nn.Linear(100 * len(widths), 100), nn.ReLU(), nn.Linear(100, 2)
        )

    def forward(self, views: list[Tensor], graph: Tensor) -> Tensor:
        hidden = [branch(view).relu() for branch, view in zip(self.branches, views, strict=True)]
        state = self.head(torch.cat(hidden, dim=1)).log_softmax(1)
        for _ in range(5):
            state = (state - 0.05 * graph @ state.exp().flip(1)).log_softmax(1)
        return state


def plain_loop(
    features: list[np.ndarray], weights: np.ndarray, labels: np.ndarray, device: str = "cpu"
) -> float:
    """Mean macro-F1 over four folds. The layers see the edges within each batch."""
    torch.manual_seed(0)
    *views, graph = (
        torch.tensor(x, dtype=torch.float32, device=device) for x in [*features, weights]
    )
    targets, scores = torch.tensor(labels, dtype=torch.long, device=device), []

    def beliefs(network: Dmfn, rows: Tensor) -> Tensor:
        return network([view[rows] for view in views], graph[rows[:, None], rows])

    for rest, tested in StratifiedKFold(4, shuffle=True, random_state=0).split(labels, labels):
        parts = train_test_split(rest, test_size=0.1, stratify=labels[rest], random_state=0)
        training, held, test = (torch.tensor(rows, device=device) for rows in (*parts, tested))
        network = Dmfn([view.shape[1] for view in views]).to(device)
        optimiser = torch.optim.Adam(network.parameters(), 0.001)
        lowest, best_epoch, best = np.inf, 0, network
        for epoch in range(100):
            network.train()
            for rows in training[torch.randperm(len(training), device=device)].split(128):
                optimiser.zero_grad()
                nn.functional.nll_loss(beliefs(network, rows), targets[rows]).backward()
                optimiser.step()
            with torch.no_grad():
                loss = nn.functional.nll_loss(beliefs(network.eval(), held), targets[held]).item()
            if loss < lowest:
                lowest, best_epoch, best = loss, epoch, deepcopy(network)
            elif epoch - best_epoch >= 30:
                break
        with torch.no_grad():
            called = beliefs(best, test).argmax(1).cpu()
        scores.append(f1_score(labels[tested], called, average="macro"))
    return float(np.mean(scores))


if __name__ == "__main__":
    threads, labels = read_threads(sys.argv[1])
    views, graph = make_views(threads, sys.argv[2])
    start = time.perf_counter()
    macro_f1 = plain_loop(views, graph, labels)
    print(json.dumps({"macro_f1": macro_f1, "training_seconds": time.perf_counter() - start}))
