import re
from io import BytesIO
from urllib.parse import urlencode
from zipfile import ZipFile

import polars as pl
import pytest
from playwright.sync_api import expect

import gdmfn
from benchmarks.live_app import CHROMIUM, browser_page, serving
from gdmfn.exports.tables import csv_bytes, excel_bytes
from gdmfn.jobs.tasks import LayoutTask
from gdmfn.progress import SILENT
from gdmfn.workspace.catalog import Workspace
from tests.app.touring import PAGES, visit
from tests.invented import QUICK

MARKUP = "=<b>zq</b><img src=/zq>![i](/zq)$zq$ %{x} **zq** :red[zq]"
# Word joiners are what keeps some of it from being read as Markdown.
SHOWN = re.compile("\u2060?".join(map(re.escape, MARKUP)))
# An element that holds "zq" alone, or points at it, was made from the markup.
RENDERED = """() => [...document.querySelectorAll('body *')]
  .filter((one) => one.textContent === 'zq' || /zq$/.test(one.getAttribute('src') ?? ''))
  .map((one) => one.outerHTML)"""


def marked_runs(folder):
    """Copies and a source a class, so that the audit has findings to show."""
    rows = range(80)
    of = lambda part, kinds: [f"{MARKUP} {part}{row % kinds}" for row in rows]  # noqa: E731
    columns = {"id": 80, "title": 70, "text": 70, "label": 2, "group": 5, "source": 2}
    articles = pl.DataFrame({name: of(name, kinds) for name, kinds in columns.items()})
    posts = pl.DataFrame({"article_id": of("id", 80), "user_id": of("u", 6), "text": of("p", 9)})
    files = [folder / f"=$zq$ ![zq](zq) {name}.csv" for name in ("articles", "posts")]
    articles.write_csv(files[0])
    posts.write_csv(files[1])
    dataset, runs = gdmfn.load(*files), []
    for name, views in ((MARKUP, "words"), (f"{MARKUP} too", "users")):
        gdmfn.train(dataset, name=name, views=views, **QUICK)
        runs.append(Workspace().find("run", name))
    LayoutTask(dataset=runs[0].details["dataset"]).run(Workspace(), SILENT)
    return runs


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_markup_stays_text_on_every_page_and_in_the_report(home, demo_run, tmp_path):
    run, other = marked_runs(tmp_path)
    link = {"run": run.id, "article": f"{MARKUP} id1"}
    links = [(name, link) for name in PAGES if name not in ("", "compare")]
    for view in ("Differences", "Breakdowns", "Side by side", "Repeat a run"):
        links.append(("compare", {"runs": f"{run.id}-{other.id}", "show": view}))
    with serving(home) as address, browser_page("--disable-3d-apis") as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def shows_it_as_text(where):
            expect(page.locator("body"), where).to_contain_text(SHOWN)
            assert page.evaluate(RENDERED) == [], where

        for name, query in links:
            visit(page, f"{address}/{name}?{urlencode(query)}")
            shows_it_as_text(page.url)
            if name == "train":
                expect(page.get_by_text("What the audit found")).to_be_attached()
            if name == "leads":
                with page.expect_download() as download:
                    page.get_by_role("button", name="Report on this article").click()
        page.set_content(download.value.path().read_text(encoding="utf-8"))
        shows_it_as_text("the report")
    assert not [url for url in requests if url.endswith("/zq")]


def test_no_cell_or_header_is_a_formula():
    table = pl.DataFrame({"=1+1": ["=A1", " @x", "-3", None], "{=2}": ["{=B2}", "+a", "b", ""]})
    assert csv_bytes(table).decode().splitlines() == [
        "'=1+1,{=2}",
        "'=A1,{=B2}",
        "' @x,'+a",
        "-3,b",
        ',""',
    ]
    sheet = ZipFile(BytesIO(excel_bytes(table))).read("xl/worksheets/sheet1.xml")
    assert not re.search(rb"<f[ >]", sheet)
