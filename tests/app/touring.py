"""Opening each of the app's pages."""

import re
from pathlib import Path

# Start is the default page, and has no path.
_APP = (Path(__file__).parents[2] / "app.py").read_text(encoding="utf-8")
PAGES = [name.replace("start", "") for name in re.findall(r'"pages/(\w+)\.py"', _APP)]
# The browser draws these after the script has ended.
_ALL_DRAWN = """() => !document.querySelector(`
  [data-testid=stSkeleton],
  [data-testid=stBidiComponentRegular]:not(:has([data-drawn])),
  [data-testid=stPlotlyChart]:not(:has(.main-svg))`)"""


def visit(page, url):
    """The page's text once everything on it is drawn, folded parts included."""
    page.goto(url)
    page.wait_for_selector("h1")
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_function(_ALL_DRAWN)
    assert page.locator("[data-testid=stException]").all_inner_texts() == [], url
    return page.locator("[data-testid=stMain]").text_content()
