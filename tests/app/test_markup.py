import re
from io import BytesIO
from zipfile import ZipFile

import polars as pl
import pytest

import gdmfn
from benchmarks.live_app import CHROMIUM, browser_page, serving
from gdmfn.exports.tables import csv_bytes, excel_bytes
from gdmfn.jobs.tasks import LayoutTask
from gdmfn.progress import SILENT
from gdmfn.workspace.catalog import Workspace
from tests.app.touring import PAGES, visit
from tests.invented import QUICK

MARKUP = "=<b>zq</b><img src=/zq>![i](/zq)$zq$ %{x} **zq** :red[zq]"
# An element that holds "zq" alone, or points at it, was made from the markup.
RENDERED = """() => [...document.querySelectorAll('body *')]
  .filter((one) => one.textContent === 'zq' || /zq$/.test(one.getAttribute('src') ?? ''))
  .map((one) => one.outerHTML)"""


def marked_run(folder):
    """Copies and a source a class, so that the audit has findings to show."""
    rows = range(80)
    of = lambda part, kinds: [f"{MARKUP} {part}{row % kinds}" for row in rows]  # noqa: E731
    columns = {"id": 80, "title": 70, "text": 70, "label": 2, "group": 5, "source": 2}
    articles = pl.DataFrame({name: of(name, kinds) for name, kinds in columns.items()})
    posts = pl.DataFrame({"article_id": of("id", 80), "user_id": of("u", 6), "text": of("p", 9)})
    files = [folder / f"=$zq$ ![zq](zq) {name}.csv" for name in ("articles", "posts")]
    articles.write_csv(files[0])
    posts.write_csv(files[1])
    gdmfn.train(gdmfn.load(*files), name=MARKUP, views="words", **QUICK)
    entry = Workspace().find("run", MARKUP)
    LayoutTask(dataset=entry.details["dataset"]).run(Workspace(), SILENT)
    return entry


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_markup_stays_text_on_every_page_and_in_the_report(home, demo_run, tmp_path):
    run = marked_run(tmp_path)
    with serving(home) as address, browser_page("--disable-3d-apis") as page:
        requests, texts = [], {}
        page.on("request", lambda request: requests.append(request.url))
        for name in filter(None, PAGES):
            url = f"{address}/{name}?run={run.id}&article={MARKUP.replace('%', '%25')} id1"
            visit(page, url)
            if name in ("data", "train", "graph", "article"):
                page.wait_for_selector(".js-plotly-plot text", state="attached")
            texts[name] = page.locator("body").text_content().replace("\u2060", "")
            assert page.evaluate(RENDERED) == [], name
            if name == "leads":
                with page.expect_download() as download:
                    page.get_by_role("button", name="Report on this article").click()
        page.set_content(download.value.path().read_text(encoding="utf-8"))
        assert page.evaluate(RENDERED) == []
        texts["report"] = page.locator("body").text_content()
    assert "What the audit found" in texts["train"]
    for name in ("data", "train", "score", "leads", "graph", "article", "lab", "report"):
        assert MARKUP in texts[name], name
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
