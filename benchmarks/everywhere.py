"""Every page, command and Python call that needs no training, on a run in the workspace.

python -m benchmarks.everywhere RUN [pages] [lab] [commands] [calls]
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial

import gdmfn
from benchmarks import measuring
from benchmarks.browsing import DRAWN, layer_steps, open_page, spread, waited
from benchmarks.live_app import browser_page, serving
from benchmarks.measuring import seconds_of
from gdmfn.data.pasted import pasted_dataset
from gdmfn.workspace.catalog import Entry, Workspace

_PAGES = "Data", "Train", "Score", "Leads", "Graph", "Article", "Smoothing lab", "Compare", "Start"
_COURSE = "document.querySelector('[data-drawn]').dataset.course"


def pages(run: Entry) -> None:
    """The first round warms the server."""
    with serving(Workspace().root) as address, browser_page() as page:
        page.goto(f"{address}/graph?run={run.id}")
        page.wait_for_function(DRAWN)
        print(f"  layer step: {layer_steps(page)}")
        for visit in ("first", "warm"):
            print(f"  {visit}:", ", ".join(f"{one} {open_page(page, one):.2f}" for one in _PAGES))


def lab(run: Entry) -> None:
    """Every coupling and map is new to the server."""
    with serving(Workspace().root) as address, browser_page() as page:
        page.goto(f"{address}/lab?run={run.id}&layers=20")
        page.wait_for_function(DRAWN)
        page.get_by_role("slider", name="Coupling").focus()
        changes = [
            waited(
                page,
                lambda: page.keyboard.press("ArrowLeft"),
                f"{_COURSE} != {page.evaluate(_COURSE)!r}",
            )
            for _ in range(8)
        ]
        print(f"  a changed control: {spread(changes)}")
        views = {
            "Map": "document.body.innerText.includes('You are here')",
            "Other methods": "document.querySelector('.many[data-drawn]')",
        }
        for view, shown in views.items():
            button = page.get_by_role("radio", name=view)
            print(f"  {view}: {waited(page, partial(button.dispatch_event, 'click'), shown):.2f} s")


def commands(run: Entry) -> None:
    dataset = run.details["dataset"]
    with tempfile.TemporaryDirectory() as folder:
        lines = ["--help", "list", "ask Otters", f"audit {dataset}", f"smooth {run.id}"]
        lines += [
            f"repeat {run.id}",
            f"compare {run.id} {run.name}",
            f"folds {dataset} --out=f.csv",
        ]
        lines += [f"export {run.id} --out=run.{kind}" for kind in ("csv", "png", "gdmfn")]
        for line in lines:
            words = [word.replace("--out=", f"--out={folder}/") for word in line.split(" ", 2)]
            print(f"  {line.replace(run.id, 'RUN')}: {measuring.gdmfn(Workspace().root, *words)}")


def calls(entry: Entry) -> None:
    """The best of two, so without the imports and models that a first call loads."""
    run, other = gdmfn.open_run(entry.id), gdmfn.open_run(entry.id)
    tried: dict[str, Callable[[], object]] = {
        "open_run": partial(gdmfn.open_run, entry.id),
        "table": run.table,
        "predict, of one text": partial(run.predict, pasted_dataset("Otters seize the ferry")),
        "smooth": partial(gdmfn.smooth, run, layers=20),
        "compare": lambda: gdmfn.compare({"one": run, "other": other}).table(),
        "folds": partial(gdmfn.folds, run.dataset),
        "ask": partial(gdmfn.ask, "Otters seize the ferry"),
    }
    for name, call in tried.items():
        print(f"  {name}: {seconds_of(call, 2):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pages, lab, commands, calls)}
    for chosen in sys.argv[2:] or parts:
        print(chosen)
        parts[chosen](Workspace().find("run", sys.argv[1]))
