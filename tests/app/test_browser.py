import sys

import numpy as np
import polars as pl
import psutil
import pytest
from playwright.sync_api import expect

import gdmfn
from benchmarks.live_app import CHROMIUM, GDMFN, browser_page, serving
from gdmfn.data.assemble import assemble
from gdmfn.files import APP_FOLDER
from gdmfn.jobs.runner import jobs
from gdmfn.workspace.catalog import Workspace
from tests.invented import QUICK, write

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="no Chromium")]

RANGE = "document.querySelector('.after .js-plotly-plot').layout.xaxis.range"
DOT = """() => {
  const chart = document.querySelector('.after .js-plotly-plot');
  const { xaxis, yaxis } = chart._fullLayout, box = chart.getBoundingClientRect();
  const dots = chart.data.flatMap((trace) => [...trace.x].map((x, at) => [x, trace.y[at]]));
  const [x, y] = dots.sort((a, b) => Math.hypot(...a) - Math.hypot(...b))[0];
  return [box.left + xaxis.l2p(x), box.top + yaxis.l2p(y)];
}"""


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def watch(page):
    """Collects the page's requests and its script errors."""
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    return requests, errors


def strangers(requests, address):
    return [url for url in requests if not url.startswith((address, "data:", "blob:"))]


def test_upload_train_step_the_layers_and_open_an_article(home, tables, tmp_path):
    with serving(home) as address, browser_page() as page:
        requests, errors = watch(page)
        page.goto(address)
        page.wait_for_selector("[data-drawn]")
        expect(page.get_by_text("here is invented")).to_be_visible()

        go(page, "Data")
        page.locator("input[type=file]").set_input_files(write(tmp_path / "cut.zip", "PK"))
        expect(page.get_by_text("cut.zip is damaged")).to_be_visible()
        page.locator("input[type=file]").set_input_files(tables)
        expect(page.get_by_role("combobox", name="Dataset")).to_have_value("articles")
        page.get_by_role("button", name="Read every article").click()
        expect(page.get_by_text("The widest gap")).to_be_visible()

        page.get_by_role("button", name="Train on this dataset").click()
        page.get_by_role("button", name="Train", exact=True).dblclick()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Score by layer")).to_be_visible()
        expect(page.get_by_text("It is unsure of")).to_be_visible()
        expect(page.get_by_text("Left out the sentence view")).to_be_visible()
        assert [job.task.kind for job in jobs(Workspace())].count("train") == 1

        page.get_by_role("button", name="See it on the graph").click()
        page.wait_for_selector("[data-drawn]")
        whole = page.evaluate(RANGE)
        page.locator(".after .plot").hover()
        page.mouse.wheel(0, -300)
        page.wait_for_function(f"{RANGE}[1] < {whole[1]}")
        zoomed = page.evaluate(RANGE)
        for layer in (0, 1):
            page.locator("[name=layer]").fill(str(layer))
            page.wait_for_selector(f"[data-drawn='{layer}']")
        expect(page.locator(".change")).to_contain_text("From layer 0 to layer 1")
        page.select_option("[name=mode]", "clickbait")
        expect(page.locator(".gdmfn-graph .legend")).to_contain_text("not clickbait")

        page.mouse.move(*page.evaluate(DOT))
        expect(page.locator(".tip")).to_contain_text("labelled")
        title = page.locator(".tip span").text_content().split("\n")[0]
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".gdmfn-headline")).to_have_text(title)
        expect(page.frame_locator("iframe").locator("canvas")).to_be_visible()
        assert page.evaluate(RANGE) == pytest.approx(zoomed)

        page.get_by_role("link", name="Open in full").click()
        expect(page.locator(".gdmfn-cards mark")).to_have_count(4)
        expect(page.get_by_text("moved the log-odds")).to_be_visible()
        page.get_by_text("Edit the text").click()
        page.get_by_role("textbox", name="Text", exact=True).fill("You are a stupid idiot.")
        page.get_by_role("button", name="Ask", exact=True).click()
        expect(page.locator(".gdmfn-cards mark").last).to_have_text("toxic")
        assert (strangers(requests, address), errors) == ([], [])


def test_without_webgl_or_users_a_smaller_graph_is_drawn_and_text_stays_text(home):
    marked = "<b>bold</b> $5 and $10 :red[x] ![i](/picture.png) <img src=/picture.png>"
    labels = np.array(["<i>a</i>", "**b**"])[np.arange(1600) % 2]
    texts = [f"{marked} {label} {row}" for row, label in enumerate(labels)]
    dataset = assemble(pl.DataFrame({"text": texts, "label": labels}))
    gdmfn.train(dataset, name=marked, views="words", **QUICK)
    run = Workspace().find("run", marked)
    with serving(home) as address, browser_page("--disable-3d-apis") as page:
        requests, errors = watch(page)
        page.goto(f"{address}/graph?run={run.id}&article=1")
        expect(page.locator(".after .point")).to_have_count(1500 + 1)
        expect(page.locator(".limits")).to_contain_text("no WebGL")
        expect(page.get_by_text("no edges, because")).to_be_visible()
        expect(page.locator(".gdmfn-graph .legend")).to_contain_text("<i>a</i>")
        expect(page.locator(".gdmfn-body")).to_have_text(texts[0])
        page.get_by_role("link", name="Open in full").click()
        expect(page.locator(".gdmfn-evidence")).to_have_text(texts[0])

        go(page, "Data")
        bad = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"![i](/picture.png) $a$,b\n1,2"}
        page.locator("input[type=file]").set_input_files(bad)
        expect(page.get_by_role("alert")).to_contain_text("(![i](/picture.png) $a$, b)")
        assert ([url for url in requests if "picture" in url], errors) == ([], [])


@pytest.mark.parametrize(
    ("start", "read_only"),
    [
        ([*GDMFN, "app", "--read-only", "--port"], True),
        (
            [sys.executable, "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), "--server.port"],
            False,
        ),
    ],
)
def test_however_started_it_listens_on_loopback_and_reports_to_nobody(home, start, read_only):
    with serving(home, start) as address, browser_page() as page:
        requests, _ = watch(page)
        page.goto(address)
        page.wait_for_selector("[data-drawn]")
        go(page, "Data")
        expect(page.get_by_text("Shared users connect")).to_be_visible()
        expect(page.locator("input[type=file]")).to_have_count(0 if read_only else 1)
        port = int(address.rpartition(":")[2])
        sockets = [one for child in psutil.Process().children() for one in child.net_connections()]
        listening = {one.laddr.ip for one in sockets if one.laddr.port == port}
        assert (listening, strangers(requests, address)) == ({"127.0.0.1"}, [])
