"""The real server and a real browser, for benchmarks and for tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

GDMFN = [sys.executable, "-m", "gdmfn"]
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)


@contextmanager
def serving(home: Path, command: Sequence[str] = (*GDMFN, "app", "--port")) -> Iterator[str]:
    """Run `command` with a free port as its last argument, and yield the app's address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"GDMFN_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    home.mkdir(parents=True, exist_ok=True)
    server = subprocess.Popen([*command, str(port)], env=environment, cwd=home)
    try:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@contextmanager
def browser_page(*flags: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = browser.new_page(viewport={"width": 1360, "height": 1000})
        page.set_default_timeout(60_000)
        yield page
        browser.close()
