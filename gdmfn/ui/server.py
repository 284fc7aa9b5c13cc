"""Starting the server, and the scripts that it serves from installed packages instead of a CDN."""

import os
from collections.abc import AsyncIterator, Sequence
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
from gdmfn.ui.visitors import ALLOW_WRITES, guard_server, is_loopback, make_read_only
from gdmfn.workspace.catalog import Workspace

PLOTLY_URL = "vendor/plotly.min.js"
VIS_URL = "vendor/vis-network.min.js"

# For the server and its jobs: torch's threads spin while they wait, and so crawl as soon as the
# browser takes a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def serve(
    host: str, port: int | None, read_only: bool, share: Sequence[str], allow_writes: bool
) -> None:
    """The other options come from `.streamlit/config.toml`, which lies beside `app.py`."""
    from streamlit.web.cli import main

    if allow_writes and (read_only or share):
        raise UserError("--allow-writes cannot go with --read-only or --share. Choose one.")
    if allow_writes:
        os.environ[ALLOW_WRITES] = "1"
    elif read_only or share:
        make_read_only([Workspace().find("run", name) for name in share])
    flags = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    if host != "127.0.0.1":
        names = {host, "localhost"} if is_loopback(host) else {"*"}
        flags += [f"--server.allowedHosts={name}" for name in names]
    main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")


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
    """Runs before the first visitor arrives, however the server was started."""
    guard_server()
    # The demo is trained while the browser opens. If that fails, the Start page says why.
    with suppress(UserError, OSError):
        if not demo_run(workspace := Workspace(as_owner=True)):
            submit(workspace, DemoTask())
    yield
