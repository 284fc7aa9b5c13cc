"""A peer's node2vec on an edge list. It runs in the peers' environment.

python embed_users.py pecanpy|fastnode2vec EDGES.tsv OUT.npz [WALKS LENGTH WINDOW]
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

# The skip-gram options that make GDMFN's own node2vec quick, and every core.
QUICK = {"negative": 2, "alpha": 0.2, "workers": os.cpu_count()}


def pecanpy(edges: str, effort: list[int]) -> tuple[list[str], np.ndarray]:
    """With no `effort`, the defaults of its command line."""
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(workers=os.cpu_count())
    graph.read_edg(edges, weighted=True, directed=False)
    if not effort:
        return graph.nodes, graph.embed()
    walks, length, window = effort
    steps = graph.simulate_walks(walks, length)
    model = Word2Vec(steps, vector_size=128, window=window, min_count=0, epochs=1, sg=1, **QUICK)
    return model.wv.index_to_key, model.wv.vectors


def fastnode2vec(edges: str, effort: list[int]) -> tuple[list[str], np.ndarray]:
    from fastnode2vec import Graph, Node2Vec

    rows = (line.split() for line in Path(edges).read_text().splitlines())
    graph = Graph(
        [(a, b, float(w)) for a, b, w in rows], directed=False, weighted=True, verbose=False
    )
    walks, length, window = effort
    model = Node2Vec(graph, dim=128, walk_length=length, window=window, **QUICK)
    model.train(epochs=walks, verbose=False)
    return model.wv.index_to_key, model.wv.vectors


if __name__ == "__main__":
    peer, edges, out, *effort = sys.argv[1:]
    embed = {"pecanpy": pecanpy, "fastnode2vec": fastnode2vec}[peer]
    __import__(peer)
    start = time.perf_counter()
    users, vectors = embed(edges, [*map(int, effort)])
    np.savez(out, users=np.array(users, str), vectors=vectors, seconds=time.perf_counter() - start)
