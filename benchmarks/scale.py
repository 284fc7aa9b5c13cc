"""How time and memory grow with generated data, and the Graph page at 100,000 articles.

python -m benchmarks.scale [training] [graph]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.browsing import DRAWN, layer_steps, open_page
from benchmarks.generated import PHEME_ARTICLES, heavy_tailed
from benchmarks.live_app import browser_page, serving
from benchmarks.measuring import gdmfn, seconds_of
from gdmfn.jobs.tasks import DemoTask, LayoutTask
from gdmfn.progress import SILENT
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.store import save_dataset

PAPER_VIEWS = "--views=tfidf,word2vec,node2vec,timeseries,gnn"


def training(workspace: Workspace) -> None:
    """One account posts about every article. One article has 10,000 users, and then 100,000."""
    found = []
    for times in (1, 10):
        dataset = heavy_tailed(times * PHEME_ARTICLES, crowd=times * 10_000, hub=True)
        name, size = save_dataset(workspace, dataset, f"x{times}").name, repr(dataset)
        del dataset
        options = "--preset=dmfn", PAPER_VIEWS, "--set=damp_prolific=true", "--json"
        found.append(one := gdmfn(workspace.root, "train", name, f"--name={name}", *options))
        print(f"{size}: {one}, macro-F1 {json.loads(one.output)['macro_f1']:.3f}")
    small, large = found
    print(
        f"time {large.seconds / small.seconds:.1f} times, "
        f"memory {large.gigabytes / small.gigabytes:.1f} times"
    )


def graph(workspace: Workspace) -> None:
    entry = save_dataset(workspace, heavy_tailed(100_000, posts_each=8), "large")
    options = "--views=words", "--set=members=1", "--set=layers=5", "--set=coupling=0.05"
    print("training:", gdmfn(workspace.root, "train", "large", "--name=large", *options))
    print(
        f"layout: {seconds_of(lambda: LayoutTask(dataset=entry.id).run(workspace, SILENT)):.0f} s"
    )
    DemoTask().run(workspace, SILENT)
    with serving(workspace.root) as address, browser_page() as page:
        page.goto(address)
        page.wait_for_function(DRAWN)
        open_page(page, "Data")
        print(f"first picture: {open_page(page, 'Graph'):.1f} s")
        print(f"layer step: {layer_steps(page)}\n{page.locator('.limits').inner_text()}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, graph)}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[chosen](Workspace(Path(folder)))
