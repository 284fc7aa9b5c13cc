"""Fetching a published dataset's archive, and saying what went wrong if it does not arrive."""

from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from gdmfn.data.downloads import Download
from gdmfn.errors import UserError
from gdmfn.progress import Progress

_CHUNK_BYTES = 2**18
_SECONDS_OF_SILENCE = 60


def fetch(download: Download, folder: Path, progress: Progress) -> Path:
    """Save the archive in `folder`, which the caller deletes however this ends."""
    progress.report(f"Connecting to {download.host}")
    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(_Bar(progress), _CHUNK_BYTES, timeout=_SECONDS_OF_SILENCE)
    try:
        # The checksum waits until later, so that an error page is reported as what it is.
        path = Path(pooch.retrieve(download.url, None, download.file, folder, None, downloader))
    except requests.RequestException as error:
        raise _failure(download, _cause(error, download.host)) from error
    with path.open("rb") as archive:
        opening = archive.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    if opening[:1] in (b"", b"<", b"{"):
        cause = f"{download.host} sent a web page or nothing, not the archive. Try again later"
        raise _failure(download, cause)
    if download.md5 and pooch.file_hash(path, "md5") != download.md5:
        cause = "its checksum is wrong, so it was damaged on the way or has changed. Try again"
        raise _failure(download, cause)
    return path


def _cause(error: requests.RequestException, host: str) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"{host} answered with error {error.response.status_code}. Try again later"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return f"there is no answer from {host}. Check the connection and try again"
    return "the transfer broke off. Try again"


def _failure(download: Download, cause: str) -> UserError:
    return UserError(
        f"{download.title} was not downloaded: {cause}, "
        f"or get {download.url} yourself and import it."
    )


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch reports to."""

    progress: Progress
    total: int = 0  # stays 0 if the server does not give the size
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        of_total = f" of {self.total / 1e6:,.0f}" if self.total else ""
        fraction = self.done / self.total if self.total else 0
        self.progress.report(f"Downloading, {self.done / 1e6:,.0f}{of_total} MB", fraction)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
