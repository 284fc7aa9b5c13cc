"""Where the app's and the user's files are, and how a file is written whole or not at all."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from platformdirs import user_data_path

Result = TypeVar("Result")

_RETRIES = 40 if sys.platform == "win32" else 0
_PACKAGE = Path(__file__).resolve().parent
# The wheel carries the app inside the package; in a checkout it sits beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"


def workspace_root() -> Path:
    chosen = os.environ.get("GDMFN_HOME") or user_data_path("gdmfn", appauthor=False)
    return Path(chosen).expanduser().resolve()


def patiently(action: Callable[[], Result]) -> Result:
    """Windows refuses to rename a file that is being read, and to read one being renamed."""
    for _ in range(_RETRIES):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


@contextmanager
def _as_os_errors(path: Path) -> Iterator[None]:
    """safetensors reports the system's errors only in the text of its own."""
    try:
        yield
    except ValueError:  # such as a message for the user that quotes one
        raise
    except Exception as error:
        if not (found := re.search(r"([^:]+) \(os error (\d+)\)", str(error))):
            raise
        # On Windows the fourth argument decides, and elsewhere it is ignored.
        code = int(found[2])
        raise OSError(code, found[1].strip(), str(path), code) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds."""
    temporary = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with _as_os_errors(path):
            yield temporary
        patiently(lambda: temporary.replace(path))
    finally:
        with suppress(OSError):
            temporary.unlink()


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())
