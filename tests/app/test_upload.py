import shutil

import pytest
from playwright.sync_api import expect

import gdmfn
from benchmarks.live_app import CHROMIUM, browser_page, serving
from gdmfn.ui.upload import _safe_name
from tests.data.files import LABELS, TEXTS, write_far_cell, write_workbook

MARKED = "![i](/picture.png) $5 and $10"


def pick(page, menu, option):
    page.get_by_role("combobox", name=menu, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("../../a.csv", "a.csv"),
        ("C:\\desk\\a.csv", "a.csv"),
        ("C:a.csv:stream", "C_a.csv_stream"),
        ("..", "upload"),
        ("Nul.tar.gz", "_Nul.tar.gz"),
        ("console.csv. ", "console.csv"),
        ("月" * 100 + ".csv", "月" * 32 + ".csv"),
    ],
)
def test_a_name_is_stored_as_one_plain_file(sent, stored):
    assert _safe_name(sent) == stored


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_correct_the_guess_then_choose_and_change_the_labels(home, tmp_path):
    rows = zip(TEXTS, LABELS, [0, 1, 1, 2], strict=True)
    path = write_workbook(tmp_path / "desk.xlsx", One=[["Story", "Verdict", MARKED], *rows])
    packed = shutil.make_archive(tmp_path / "desk", "gztar", tmp_path, path.name)
    with serving(home) as address, browser_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}/data")
        # Its decoder aborts, and the server must not go with it.
        page.locator("input[type=file]").set_input_files(write_far_cell(tmp_path / "far.xlsx"))
        expect(page.get_by_role("alert")).to_contain_text("stray cells")
        page.locator("input[type=file]").set_input_files(packed)
        expect(page.get_by_role("combobox", name="Label", exact=True)).to_have_value("Verdict")

        pick(page, "Text", "(none)")
        expect(page.get_by_role("alert")).to_contain_text("has no text column")
        expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
        page.get_by_role("button", name="Go back to the guess").click()
        expect(page.get_by_role("combobox", name="Text", exact=True)).to_have_value("Story")
        pick(page, "Label", MARKED)
        expect(page.get_by_role("combobox", name="Label", exact=True)).to_have_value(MARKED)
        page.get_by_role("button", name="Import", exact=True).click()

        expect(page.get_by_text("4 read, 4 kept")).to_be_visible()
        expect(page.get_by_text(f"label = '{MARKED}'")).to_be_visible()
        assert gdmfn.open_dataset("desk").look_out_for is None
        pick(page, "The class to look out for", "1")

        page.get_by_text("Rename, merge or drop labels").click()
        grid = page.get_by_test_id("stForm").locator(".dvn-scroller")
        grid.click(position={"x": grid.bounding_box()["width"] * 0.62, "y": 88})
        page.keyboard.press("Enter")
        page.locator("#portal textarea").fill("hoax")
        page.keyboard.press("Enter")
        expect(page.locator("canvas td", has_text="hoax")).to_be_attached()
        page.get_by_role("button", name="Make the copy").click()
        expect(page.get_by_role("combobox", name="Dataset")).to_have_value("desk relabelled")

        first, copy = map(gdmfn.open_dataset, ("desk", "desk relabelled"))
        assert (first.texts.to_list(), first.look_out_for) == (TEXTS, "1")
        assert (copy.labels, copy.look_out_for) == ({"0": 1, "2": 1, "hoax": 2}, "hoax")
        assert [url for url in requests if "picture" in url] == []
