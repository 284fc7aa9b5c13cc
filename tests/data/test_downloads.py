"""Every address here is that of a server which the tests start on this computer."""

import hashlib
import json
import shutil
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gdmfn.data import fetch
from gdmfn.data.downloads import DOWNLOADS
from gdmfn.files import APP_FOLDER
from gdmfn.jobs.runner import jobs
from gdmfn.workspace.catalog import Workspace
from tests.data.published import write_clutter, write_fakenewsnet, write_weibo
from tests.invented import write_pheme, write_twitter15


class Handler(BaseHTTPRequestHandler):
    """Serves /<behaviour>/<file>."""

    def do_GET(self):
        _, behaviour, file = self.path.split("/")
        body = (self.server.folder / file).read_bytes()
        body = {"page": b"\n<!DOCTYPE html><p>Sign in", "empty": b""}.get(behaviour, body)
        self.send_response({"missing": 404, "moved": 302}.get(behaviour, 200))
        if behaviour == "moved":
            self.send_header("Location", f"/whole/{file}")
        if "unsized" not in behaviour:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if behaviour.endswith(("cut", "stall")) else body)
        if behaviour == "stall":
            self.server.finished.wait(60)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_twitter15(folder / "acl" / "twitter15")
    write_twitter15(folder / "acl" / "twitter16", label="unverified")
    write_fakenewsnet(folder / "net", "BuzzFeed")
    for name, packing, root in [
        ("pheme", "bztar", write_pheme(folder / "five")),
        ("pheme9", "gztar", write_pheme(folder / "nine", nine_events=True)),
        ("weibo", "zip", write_weibo(folder / "rumdect")),
        ("twitter15", "zip", write_clutter(folder / "acl")),
        ("politifact", "zip", write_clutter(write_fakenewsnet(folder / "net"))),
    ]:
        Path(shutil.make_archive(root, packing, root)).rename(folder / DOWNLOADS[name].file)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.finished = folder, threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def serve(server, monkeypatch):
    """Points every download at the local server, which then behaves as asked."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def point(behaviour, port=server.server_port, **changes):
        for name, one in DOWNLOADS.items():
            url = f"http://127.0.0.1:{port}/{behaviour}/{one.file}"
            md5 = one.md5 and hashlib.md5((server.folder / one.file).read_bytes()).hexdigest()
            monkeypatch.setitem(DOWNLOADS, name, replace(one, **{"url": url, "md5": md5} | changes))

    point("whole")
    return point


def leftovers(home):
    places = "staging/*", "datasets/*", "jobs/*/uploads"
    return [path for place in places for path in home.glob(place)]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_without_a_name_the_sets_are_listed_with_their_terms(command):
    assert [one["name"] for one in json.loads(command("download", "--json")[1])] == [*DOWNLOADS]
    assert "CC-BY" in command("download")[1]
    code, _, errors = command("download", "checkthat")
    assert (code, "There are: pheme" in errors) == (2, True)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("pheme", ["non-rumour", "rumour"]),
        ("pheme9", ["non-rumour", "rumour"]),
        ("weibo", ["non-rumour", "rumour"]),
        ("twitter15", ["false", "true"]),
        ("twitter16", ["true", "unverified"]),
        ("politifact", ["fake", "real"]),
        ("buzzfeed", ["fake", "real"]),
    ],
)
def test_each_set_is_fetched_and_imported_alone(command, home, name, labels):
    code, out, errors = command("download", name, "--json")
    stored = json.loads(out)
    assert (code, stored["name"], stored["labels"]) == (0, name, dict.fromkeys(labels, 1))
    assert errors.splitlines()[:3] == DOWNLOADS[name].conditions
    assert leftovers(home) == [home / "datasets" / stored["id"]]


@pytest.mark.parametrize("behaviour", ["moved", "unsized"])
def test_a_redirect_or_an_unknown_size_is_no_obstacle(command, serve, behaviour):
    serve(behaviour)
    assert command("download", "pheme", "--name", "mine")[1].startswith("Imported mine: 2 articles")


def test_a_name_in_use_is_refused_before_anything_is_fetched(command, serve):
    command("download", "pheme")
    serve("missing")
    assert "already a dataset" in command("download", "pheme")[2]


@pytest.mark.parametrize(
    ("name", "behaviour", "changes", "cause"),
    [
        ("pheme", "cut", {}, "the transfer broke off"),
        ("pheme", "unsized-cut", {}, "checksum is wrong"),
        ("weibo", "unsized-cut", {}, "damaged, incomplete"),
        ("pheme", "whole", {"md5": "0" * 32}, "checksum is wrong"),
        ("pheme", "page", {}, "sent a web page"),
        ("weibo", "page", {}, "sent a web page"),
        ("weibo", "empty", {}, "or nothing"),
        ("weibo", "missing", {}, "error 404"),
        ("weibo", "stall", {}, "no answer from 127.0.0.1"),
        ("twitter16", "whole", {"within": "twitter17"}, "no folder named twitter17"),
    ],
)
def test_a_failure_gives_one_message_and_stores_nothing(
    command, serve, home, monkeypatch, name, behaviour, changes, cause
):
    serve(behaviour, **changes)
    if behaviour == "stall":
        monkeypatch.setattr(fetch, "_SECONDS_OF_SILENCE", 0.3)
    code, out, errors = command("download", name, "--json")
    *conditions, message = errors.splitlines()
    assert (code, out, conditions) == (2, "", DOWNLOADS[name].conditions)
    assert cause in message
    assert not leftovers(home)


def test_no_connection(command, serve, home):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        serve("whole", port=deaf.getsockname()[1])
        code, _, errors = command("download", "weibo")
    assert (code, "Check the connection" in errors, leftovers(home)) == (2, True, [])


def data_page():
    return AppTest.from_file(str(APP_FOLDER / "pages" / "data.py"), default_timeout=60).run()


def button(page, label):
    return next((one for one in page.button if one.label == label), None)


def test_the_page_downloads_in_the_background():
    page = data_page()
    button(page, "Download and import").click().run()
    (job,) = jobs(Workspace())
    until(lambda: job.status().state != "running")
    assert Workspace().find("dataset", "pheme").id == job.status().result
    assert not job.uploads.exists()


def test_a_cancelled_download_leaves_nothing(serve, home):
    serve("stall")
    page = data_page()
    button(page, "Download and import").click().run()
    (job,) = jobs(Workspace())
    until(lambda: any(job.uploads.glob("*")))
    assert not button(page.run(), "Download and import")
    button(page, "Cancel").click().run()
    assert page.info[0].value == "Cancelled. Nothing was stored."
    assert not leftovers(home)


def test_a_read_only_page_offers_no_download(make_read_only):
    make_read_only()
    assert not button(data_page(), "Download and import")
