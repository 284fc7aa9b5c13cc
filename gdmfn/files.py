"""Where the app's and the user's files are, and how a file is written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# The wheel carries the app inside the package; in a checkout it sits beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"


def workspace_root() -> Path:
    chosen = os.environ.get("GDMFN_HOME") or user_data_path("gdmfn", appauthor=False)
    return Path(chosen).expanduser().resolve()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block succeeds."""
    temporary = path.with_name(f".{uuid4().hex}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
