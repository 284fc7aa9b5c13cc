"""From a file to a finished run with cold caches, then stepping its graph in Chromium.

python -m benchmarks.main_job PATH [options of gdmfn train]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.live_app import GDMFN, browser_page, serving

# From moving the slider until the frame after the one that shows the new layer.
_STEP = """async (layer) => {
  const root = document.querySelector(".gdmfn-graph");
  const slider = root.querySelector("[name=layer]");
  const start = performance.now();
  slider.value = layer;
  slider.dispatchEvent(new Event("input"));
  do await new Promise(requestAnimationFrame); while (root.dataset.drawn != layer);
  // Reading a pixel waits for WebGL to finish, which it otherwise does in its own time.
  for (const canvas of root.querySelectorAll(".gl-canvas-context")) {
    const gl = canvas.getContext("webgl");
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def timed(home: Path, *arguments: str) -> dict[str, object]:
    start = time.perf_counter()
    environment = os.environ | {"GDMFN_HOME": str(home)}
    process = subprocess.Popen(
        [*GDMFN, *arguments, "--json"], env=environment, stdout=subprocess.PIPE
    )
    output = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"gdmfn {arguments[0]} failed")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{arguments[0]}: {time.perf_counter() - start:.1f} s, {gigabytes:.2f} GB at most")
    return json.loads(output)


def time_layer_steps(home: Path, run: str) -> None:
    with serving(home) as address, browser_page() as page:
        # The demo trains first, so that it does not compete for the cores.
        for path in ("", f"/graph?run={run}"):
            page.goto(address + path)
            page.wait_for_selector("[data-drawn]")
        layers = int(page.locator("[name=layer]").get_attribute("max") or 0) + 1
        for beside in ("first", "previous") if layers > 1 else ():
            page.select_option("[name=beside]", beside)
            steps = []
            for step in range(30):
                page.wait_for_timeout(200)
                steps.append(page.evaluate(_STEP, step % layers))
            median = statistics.median(steps)
            print(
                f"layer step beside the {beside}: median {median:.0f} ms, worst {max(steps):.0f} ms"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        timed(Path(folder), "import", sys.argv[1], "--name", "data")
        figures = timed(Path(folder), "train", "data", "--name", "run", *sys.argv[2:])
        print({key: figures[key] for key in figures if key.startswith(("macro_f1", "split"))})
        time_layer_steps(Path(folder), str(figures["id"]))
