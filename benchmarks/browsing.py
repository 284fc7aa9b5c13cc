"""Timing what a person waits for in the browser."""

import statistics
import time
from collections.abc import Callable

from playwright.sync_api import Page

# Reading a pixel waits for WebGL to finish, which it otherwise does in its own time.
_PAINTED = """async () => {
  for (const canvas of document.querySelectorAll(".gdmfn-graph .gl-canvas-context")) {
    const gl = canvas.getContext("webgl");
    gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  await new Promise(requestAnimationFrame);
}"""
_STEP = f"""async (layer) => {{
  const root = document.querySelector(".gdmfn-graph"), slider = root.querySelector("[name=layer]");
  const start = performance.now();
  slider.value = layer;
  slider.dispatchEvent(new Event("input"));
  do await new Promise(requestAnimationFrame); while (root.dataset.drawn != layer);
  await ({_PAINTED})();
  return (performance.now() - start) / 1000;
}}"""
IDLE = "document.querySelector('[data-test-script-state=notRunning]')"
DRAWN = "document.querySelector('[data-drawn]')"


def waited(page: Page, action: Callable[[], object], condition: str) -> float:
    """Seconds from an action until a script's `condition` holds and the page is painted."""
    page.wait_for_function(IDLE)
    page.wait_for_timeout(400)
    start = time.perf_counter()
    action()
    page.wait_for_function(condition)
    page.evaluate(_PAINTED)
    return time.perf_counter() - start


def open_page(page: Page, title: str) -> float:
    """From a click in the navigation."""
    link = page.get_by_role("link", name=title, exact=True).first
    heading = "See how" if title == "Start" else title
    there = f"document.querySelector('h1')?.innerText.startsWith({heading!r}) && {IDLE}"
    drawn = f" && {DRAWN}" * (title in ("Start", "Graph", "Smoothing lab"))
    return waited(page, lambda: link.dispatch_event("click"), there + drawn)


def layer_steps(page: Page, count: int = 12) -> str:
    layers, steps = int(page.locator("[name=layer]").get_attribute("max") or 0) + 1, []
    for step in range(count):
        page.wait_for_timeout(200)
        steps.append(page.evaluate(_STEP, step % layers))
    return spread(steps)


def spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
