import pytest
from playwright.sync_api import expect

from benchmarks.live_app import CHROMIUM, browser_page, serving
from tests.app.test_browser import strangers, watch

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="no Chromium")]


def pick(page, menu, option):
    page.get_by_role("combobox", name=menu).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    page.wait_for_selector("[data-test-script-state=notRunning]")


def test_a_small_study_from_its_form_to_its_table(home, demo_run):
    with serving(home) as address, browser_page() as page:
        requests, errors = watch(page)
        page.set_viewport_size({"width": 1360, "height": 1800})
        page.goto(f"{address}/compare")
        pick(page, "Question", "Do the mean-field layers help?")
        pick(page, "Views to start from", "words")
        page.get_by_role("button", name="Start the study").click()
        expect(page.get_by_text("Clearly worse than “base”")).to_be_visible()

        page.wait_for_selector("[data-test-script-state=notRunning]")
        with page.expect_download() as download:
            page.get_by_role("button", name="LaTeX").click()
        table = download.value.path().read_text(encoding="utf-8")
        assert "no layers & 0." in table and "majority & 0.2" in table and "jackknife" in table

        page.get_by_role("radio", name="Breakdowns").click()
        expect(page.locator(".js-plotly-plot")).to_have_count(4)
        page.get_by_role("radio", name="Repeat a run").click()
        expect(page.get_by_text("--set views=words")).to_be_visible()
        page.get_by_role("radio", name="Side by side").click()
        page.wait_for_selector("[data-drawn]")
        expect(page.locator(".legend")).to_contain_text("the two disagree")
        page.locator("[data-testid=stDataFrame] .dvn-scroller").click(position={"x": 16, "y": 52})
        expect(page.get_by_role("heading", name="The prediction")).to_be_visible()
        assert (errors, strangers(requests, address)) == ([], [])
