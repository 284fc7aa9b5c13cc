"""Starting the server, and the scripts that it serves from installed packages instead of a CDN."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from gdmfn.errors import UserError
from gdmfn.files import APP_FOLDER
from gdmfn.jobs.runner import submit
from gdmfn.jobs.tasks import DemoTask, demo_run
from gdmfn.workspace.catalog import Workspace

PLOTLY_URL = "vendor/plotly.min.js"
VIS_URL = "vendor/vis-network.min.js"
_READ_ONLY = "GDMFN_READ_ONLY"

# For the server and its jobs: torch's threads spin while they wait, and so crawl as soon as the
# browser takes a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def serve(host: str, port: int | None, read_only: bool) -> None:
    """The other options come from `.streamlit/config.toml`, which lies beside `app.py`."""
    from streamlit.web.cli import main

    flags = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    shared = host not in ("127.0.0.1", "localhost")
    if shared:
        flags.append("--server.allowedHosts=*")
    if read_only or shared:
        os.environ[_READ_ONLY] = "1"
        print(
            "Read-only: visitors can see every dataset and run, and change none.", file=sys.stderr
        )
    main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")


def is_read_only() -> bool:
    return _READ_ONLY in os.environ


def routes() -> list[Route]:
    return [
        _script(PLOTLY_URL, "plotly", "package_data/plotly.min.js"),
        _script(VIS_URL, "pyvis", "lib/vis-9.1.2/vis-network.min.js"),
    ]


def _script(url: str, package: str, file: str) -> Route:
    spec = find_spec(package)
    path = Path((spec and spec.origin) or package).parent / file

    def endpoint(request: Request) -> FileResponse:
        headers = {"Cache-Control": "max-age=3600"}
        return FileResponse(path, headers=headers, media_type="text/javascript")

    return Route(f"/{url}", endpoint)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Train the demo while the browser opens. If that fails, the Start page says why."""
    with suppress(UserError, OSError):
        if not demo_run(workspace := Workspace()):
            submit(workspace, DemoTask())
    yield
