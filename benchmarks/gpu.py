"""The CUDA tests and the GPU benchmark, on generated data and the shipped weights, with no network.

python -m benchmarks.gpu [DEVICE [POSTS]]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scipy.sparse as sp
import torch

import gdmfn
from benchmarks.generated import PHEME_ARTICLES, heavy_tailed
from benchmarks.measuring import seconds_of
from benchmarks.peers.textbook import plain_loop, shared_users
from benchmarks.tetrathlon_speed import compare
from gdmfn.devices import choose_device
from gdmfn.progress import SILENT
from gdmfn.tetrathlon.questions import TASKS
from gdmfn.tetrathlon.reader import open_reader
from gdmfn.views.extraction import Extractor
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import save_dataset


def training(device: str) -> None:
    dataset, workspace = heavy_tailed(PHEME_ARTICLES), Workspace()
    save_dataset(workspace, dataset, "generated")
    extractor = Extractor(
        dataset, gdmfn.Settings(preset="dmfn"), workspace.cache(dataset.fingerprint)
    )
    views = [one.values for one in extractor.extract(SILENT).features.values()]
    dense = [one.toarray() if sp.issparse(one) else one for one in views]  # type: ignore[union-attr]
    graph, scores = shared_users(dataset.engagements), []
    gdmfn.train("generated", preset="dmfn", device=device, epochs=1)
    theirs = seconds_of(lambda: scores.append(plain_loop(dense, graph, dataset.targets, device)))
    ours = seconds_of(
        lambda: scores.append(gdmfn.train("generated", preset="dmfn", device=device).macro_f1)
    )
    print(
        f"training: {ours:.1f} s for macro-F1 {scores[1]:.3f}, against {theirs:.1f} s for "
        f"{scores[0]:.3f}: {theirs / ours:.1f} times"
    )


def tetrathlon(device: str, count: int) -> None:
    """Each post is 20 of the demo's words, which is about the length of a tweet."""
    from gdmfn.data.demo import invent_dataset

    words = invent_dataset().texts.str.split(" ").explode()
    drawn = words.sample(20 * count, with_replacement=True, seed=0).reshape((count, 20))
    texts, reader = drawn.arr.join(" ").to_list(), open_reader(device=device)
    compare(texts[:5000], device)
    seconds = seconds_of(
        lambda: reader.features([texts[at : at + 20] for at in range(0, count, 20)])
    )
    print(
        f"Tetrathlon's features: {len(TASKS) * count / seconds:,.0f} post-question pairs a second"
    )


def main(wanted: str = "cuda", posts: str = "50000") -> None:
    device = choose_device(wanted)
    print(torch.cuda.get_device_name(device) if device.startswith("cuda") else device)
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-m", "cuda"], cwd=Path(__file__).parents[1]
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"GDMFN_HOME": folder, "HF_HUB_OFFLINE": "1"}
        training(device)
        tetrathlon(device, int(posts))
    sys.exit(tests.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
