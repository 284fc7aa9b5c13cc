"""Check an installed GDMFN: python -m tests.app.installed PATH/TO/gdmfn"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.live_app import browser_page, serving
from tests.app.touring import PAGES, visit


def check(command):
    with (
        TemporaryDirectory() as home,
        serving(Path(home), [*command, "app", "--port"]) as address,
        browser_page() as page,
    ):
        hosts, errors = set(), []
        page.on(
            "request", lambda one: one.url.startswith("http") and hosts.add(one.url.split("/")[2])
        )
        page.on("pageerror", errors.append)
        page.goto(address)
        page.wait_for_selector("[data-drawn]")
        for name in PAGES:
            text = visit(page, f"{address}/{name}?article=story-1")
            assert page.locator("[data-testid=stAlertContentError]").count() == 0, text
        assert (hosts, errors) == ({address.removeprefix("http://")}, [])
    print(f"Trained the demo and served {len(PAGES)} pages.")


if __name__ == "__main__":
    check(sys.argv[1:])
