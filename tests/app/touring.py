"""Opening each of the app's pages."""

import re
from pathlib import Path

# Start is the default page, and has no path.
_APP = (Path(__file__).parents[2] / "app.py").read_text(encoding="utf-8")
PAGES = [name.replace("start", "") for name in re.findall(r'"pages/(\w+)\.py"', _APP)]


def visit(page, url):
    """The page's text once its script has ended, folded parts included."""
    page.goto(url)
    page.wait_for_selector("h1")
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_selector("[data-testid=stSkeleton]", state="detached")
    assert page.locator("[data-testid=stException]").all_inner_texts() == [], url
    return page.locator("[data-testid=stMain]").text_content()
