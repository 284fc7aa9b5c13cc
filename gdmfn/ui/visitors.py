"""Serving others: when the app is read-only, and what it then shows."""

import logging
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

from streamlit import config

from gdmfn.jobs.tasks import demo_run
from gdmfn.workspace.catalog import Entry, Workspace
from gdmfn.workspace.sharing import UNAVAILABLE, without_folders

ALLOW_WRITES = "GDMFN_ALLOW_WRITES"


def is_loopback(address: str | None) -> bool:
    """No address means every one, and a name other than localhost could mean any."""
    with suppress(ValueError):
        return ip_address(address or "").is_loopback
    return (address or "").lower() == "localhost"


def make_read_only(shared: Collection[Entry] = ()) -> None:
    """From now on, this process's `Workspace` holds only the demo and the `shared` runs."""
    Workspace.shared_with_visitors = partial(_visible, shared)
    names = "".join(f", '{run.name}'" for run in shared)
    print(f"Read-only. Visitors see only: the demo{names}.", file=sys.stderr)


def guard_server() -> None:
    """Call once Streamlit has read its options, and before the first visitor arrives."""
    writable = is_loopback(config.get_option("server.address")) or os.getenv(ALLOW_WRITES) == "1"
    if not (writable or is_read_only()):
        make_read_only()
    if is_read_only():
        # A traceback names the server's files, and Streamlit takes uploads that no page asked for.
        config.set_option("client.showErrorDetails", "none")
        config.set_option("server.maxUploadSize", 0)


def is_read_only() -> bool:
    """For leaving out controls. It is `Workspace` that refuses the changes."""
    return bool(Workspace.shared_with_visitors)


def fit_to_show(error: str) -> str:
    """A message that names a path goes to the server's terminal instead of to a visitor."""
    if is_read_only() and without_folders(error) != error:
        logging.getLogger("gdmfn").error(error)
        return UNAVAILABLE
    return error


def _visible(shared: Collection[Entry]) -> set[str]:
    # Looked up each time, since the demo may be trained after the server starts.
    runs = filter(None, [demo_run(Workspace(as_owner=True)), *shared])
    return {id_ for run in runs for id_ in (run.id, run.details["dataset"])}
