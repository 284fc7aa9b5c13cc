import pytest
from streamlit import config

import gdmfn
from benchmarks.live_app import CHROMIUM, GDMFN, browser_page, serving
from gdmfn import UserError
from gdmfn.jobs.runner import jobs, new_job, submit
from gdmfn.jobs.tasks import DemoTask
from gdmfn.ui import visitors
from gdmfn.workspace import store
from gdmfn.workspace.catalog import Workspace
from gdmfn.workspace.verdicts import Verdicts
from tests.app.touring import PAGES, visit
from tests.invented import write
from tests.workspace.helpers import contents, edit_manifest


@pytest.fixture
def owner(demo_run, home, monkeypatch):
    """A run to share, among things that each have "hush" in them."""
    monkeypatch.setattr(Workspace, "shared_with_visitors", None)
    workspace = Workspace()
    for name in ("lesson", "hush"):
        dataset = store.save_dataset(workspace, demo_run.dataset, name)
        store.save_run(workspace, demo_run, dataset, name)
    edit_manifest(workspace.find("dataset", "lesson"), lambda one: one.update(notes=["hush.csv"]))
    edit_manifest(
        workspace.find("run", "lesson"),
        lambda one: one["summary"]["settings"].update(vectors="/a hush/glove.txt"),
    )
    Verdicts(workspace).record(demo_run.dataset, 0, "hush verdict", "hush note")
    write(home / "runs" / "hush-damaged" / "manifest.json", "{")
    (job := new_job(workspace)).write_task(DemoTask())
    write(job.folder / "status.json", '{"state": "failed", "error": "hush"}')
    return workspace


def test_a_visitors_workspace_holds_only_what_is_shared_and_refuses_changes(owner, demo, home):
    hush, before = owner.find("run", "hush"), contents(home)
    visitors.make_read_only([owner.find("run", "lesson")])
    seen = Workspace()
    entries = [*seen.entries("run"), *seen.entries("dataset")]
    assert [one.name for one in entries] == ["lesson", "demo"] * 2
    assert "hush" not in repr([one.details for one in entries])
    assert (seen.damaged(), jobs(seen), Verdicts(seen).everything().height) == ([], [], 0)
    with pytest.raises(UserError, match=r"There are: lesson, demo\.$"):
        seen.find("run", hush.id)
    for change in (
        lambda: store.save_dataset(seen, demo, "new"),
        lambda: seen.amend(entries[0], name="other"),
        lambda: seen.remove(entries[0]),
        lambda: submit(seen, DemoTask()),
        lambda: Verdicts(seen).record(demo, 0, "false"),
    ):
        with pytest.raises((UserError, OSError)):
            change()
    assert contents(home) == before
    assert str(home) not in visitors.fit_to_show(f"Cannot read {home / 'cache'}.")
    assert visitors.fit_to_show("The box is empty.") == "The box is empty."


@pytest.mark.parametrize(
    ("address", "allowed", "read_only"),
    [
        *((one, "", False) for one in ("127.0.0.1", "127.0.0.2", "::1", "localhost")),
        *((one, "", True) for one in ("0.0.0.0", "::", "192.0.2.1", "school.example", None)),
        ("0.0.0.0", "1", False),
    ],
)
def test_beyond_loopback_it_is_read_only_unless_allowed(address, allowed, read_only, monkeypatch):
    options = {"server.address": address}
    monkeypatch.setattr(config, "get_option", options.get)
    monkeypatch.setattr(config, "set_option", options.__setitem__)
    monkeypatch.setattr(Workspace, "shared_with_visitors", None)
    monkeypatch.setenv(visitors.ALLOW_WRITES, allowed)
    visitors.guard_server()
    assert visitors.is_read_only() == (options.get("server.maxUploadSize") == 0) == read_only


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--share", "x"], "no run named 'x'"), (["--read-only", "--allow-writes"], "Choose one")],
)
def test_a_mistake_stops_the_start(command, flags, message):
    code, _, errors = command("app", *flags)
    assert (code, message in errors) == (2, True)


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_no_link_shows_a_visitor_more(owner, home):
    hush = owner.find("run", "hush")
    first = gdmfn.open_dataset("lesson").articles["id"][0]
    query = f"run={hush.id}&dataset={hush.details['dataset']}"
    with (
        serving(home, [*GDMFN, "app", "--share", "lesson", "--port"]) as address,
        browser_page("--disable-3d-apis") as page,
    ):
        sent = []
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda one: sent.append(one))
        )
        for name in PAGES:
            text = visit(
                page, f"{address}/{name}?{query}" + f"&article={first}" * (name == "leads")
            )
            assert "The run that this link names is not in this workspace" in text
            assert page.locator("input[type=file]").count() == 0
    everything = b"".join(sent)
    assert b"lesson" in everything
    for private in ("hush", str(home), "is damaged"):
        assert private.encode() not in everything
