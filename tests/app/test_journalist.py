import numpy as np
import pytest
from playwright.sync_api import expect

import gdmfn
from benchmarks.live_app import CHROMIUM, browser_page, serving
from gdmfn.data.joining import subset
from gdmfn.exports.tables import excel_bytes
from tests.invented import write

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="no Chromium")]


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def upload(page, path):
    go(page, "Data")
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value(path.stem)


def test_from_excel_through_training_scoring_and_a_verdict_to_a_report(home, demo, tmp_path):
    is_new = np.arange(len(demo)) % 9 == 0
    checked, tips = (
        subset(demo, rows).articles.select(Headline="title", Story="text", Rating="label")
        for rows in (~is_new, is_new)
    )
    with serving(home) as address, browser_page() as page:
        # Tall enough not to scroll, which closes an open menu.
        page.set_viewport_size({"width": 1360, "height": 2000})
        errors = []
        page.on("pageerror", errors.append)
        page.goto(address)
        page.wait_for_selector("[data-drawn]")
        go(page, "Score")
        expect(page.get_by_text("The demo knows only invented ones")).to_be_visible()

        upload(page, write(tmp_path / "tips.xlsx", excel_bytes(tips.drop("Rating"))))
        go(page, "Graph")
        expect(page.locator(".after figcaption")).to_have_text("Communities")
        go(page, "Leads")
        expect(page.get_by_text("With no model")).to_be_visible()

        upload(page, write(tmp_path / "checked.xlsx", excel_bytes(checked)))
        page.get_by_role("button", name="Train on this dataset").click()
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text("Score by layer")).to_be_visible()

        go(page, "Score")
        page.get_by_role("textbox", name="Text").fill("Quarterly semiconductor revenue rose.")
        page.get_by_role("button", name="Score", exact=True).click()
        expect(page.get_by_text("unlike what the model learned from")).to_be_visible()
        page.get_by_role("tab", name="A whole dataset").click()
        page.get_by_role("button", name="Score them").click()
        expect(page.get_by_text("If only 1 article in 20")).to_be_visible()
        expect(page.get_by_text("40 articles. Tick")).to_be_visible()

        page.get_by_role("button", name="Suggest one to check next").click()
        title = page.locator(".gdmfn-headline").text_content()
        expect(page.get_by_text("points to").first).to_be_visible()
        expect(page.get_by_role("button", name="Report on this article")).to_be_visible()
        page.get_by_role("combobox", name="Your verdict").click()
        page.get_by_role("option", name="hoax").click()
        page.get_by_role("textbox", name="Note").fill("Rang the <b>mayor</b> for $5 and $10")
        page.get_by_role("button", name="Save the verdict").click()
        expect(page.get_by_text("Passed through the layers")).to_be_visible()

        with page.expect_download() as download:
            page.get_by_role("button", name="Report on this article").click()
        download.value.save_as(tmp_path / "report.html")
        page.get_by_role("link", name="Find it on the graph").click()
        page.wait_for_selector("[data-drawn]")
        expect(page.locator(".gdmfn-headline")).to_have_text(title)
        assert errors == []

        page.context.set_offline(True)
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("h3")).to_have_text(title)
        expect(page.locator(".verdict")).to_contain_text(
            "hoax. Rang the <b>mayor</b> for $5 and $10"
        )
        accuracy = gdmfn.open_run("checked-auto").accuracy
        expect(page.locator("body")).to_contain_text(f"right {accuracy:.0%} of the time")
        assert page.locator("img").evaluate("image => image.naturalWidth")
