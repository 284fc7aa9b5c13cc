from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect

import gdmfn
from benchmarks.live_app import CHROMIUM, GDMFN, browser_page, serving
from benchmarks.visitors import class_visit
from tests.app.test_browser import strangers, watch

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="no Chromium")]

CELL = """([x, y]) => {
  const chart = document.querySelector('.js-plotly-plot'), box = chart.getBoundingClientRect();
  const { xaxis, yaxis } = chart._fullLayout;
  return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
}"""


def test_visitors_at_the_same_moment_each_get_their_own_settings(home, demo_run):
    with serving(home, [*GDMFN, "app", "--read-only", "--port"]) as address:
        # Each visitor raises if it is shown an error, or a coupling that is not its own.
        assert class_visit(address, "demo", visitors=8, changes=2, pause=0).shape == (8, 3)


def test_a_lesson_from_its_link_to_a_shared_state(home, demo_run):
    with serving(home) as address, browser_page() as page:
        requests, errors = watch(page)
        # Scrolling to a menu would close it.
        page.set_viewport_size({"width": 1360, "height": 1600})
        story = page.locator(".story")
        page.goto(f"{address}/lab?lesson=2")
        expect(story).to_contain_text("correcting mistakes")
        page.get_by_text("Better than layer 0").click()
        page.get_by_role("button", name="Reveal").click()
        expect(page.get_by_text("Not quite. The answer: worse than layer 0.")).to_be_visible()
        expect(story).to_contain_text("Over-smoothing")

        page.wait_for_selector("[data-test-script-state=notRunning]")
        with page.expect_download() as download:
            page.get_by_role("button", name="Numbers as CSV").click()
        scores = pl.read_csv(download.value.path())["macro_f1"]
        assert scores.to_list() == pytest.approx(gdmfn.smooth(demo_run, layers=20).macro_f1)
        with page.expect_download() as download:
            page.get_by_role("button", name="Figure as SVG").click()
        assert "Dirichlet energy" in download.value.path().read_text(encoding="utf-8")

        page.get_by_role("combobox", name="Edge weights").click()
        page.get_by_role("option", name="By row").click()
        page.wait_for_url("**coupling=1.8**")
        page.locator("[name=layer]").fill("2")
        page.wait_for_url("**layer=2&**")
        page.goto(page.url)
        page.wait_for_selector("[data-drawn='2']")
        expect(page.get_by_role("combobox", name="Edge weights")).to_have_value("By row")

        page.get_by_role("radio", name="Map").click()
        expect(page.get_by_text("no honest score yet")).to_be_visible()
        expect(page.get_by_text("You are here")).to_be_visible()
        page.mouse.click(*page.evaluate(CELL, [19, 7]), delay=200)
        page.wait_for_selector("[data-drawn='7']")
        assert dict(parse_qsl(urlsplit(page.url).query))["coupling"] == "50.0"

        page.get_by_role("button", name="Next").click()
        page.wait_for_selector("[data-drawn='0']")
        page.locator("[name=layer]").fill("30")
        expect(story).to_contain_text("Collapse into one colour")
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_text("needs a run on Twitter15")).to_be_visible()
        page.get_by_role("button", name="Next").click()
        expect(page.locator("figcaption")).to_have_count(4)
        page.get_by_role("button", name="Presenter view").click()
        expect(page.get_by_role("link", name="Train")).to_be_hidden()
        assert (errors, strangers(requests, address)) == ([], [])
