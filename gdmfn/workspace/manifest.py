"""The file that describes a stored dataset or run, and the version of what is stored."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

from gdmfn.errors import UserError
from gdmfn.files import patiently

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
Kind = Literal["dataset", "run"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# What lists and menus read without further checks. Pydantic would make `gdmfn list` slow to start.
_SHAPES: dict[Kind, dict[str, Any]] = {
    "dataset": {
        **dict.fromkeys(("name", "created", "fingerprint"), str),
        **dict.fromkeys(("articles", "posts", "users", "connected", "test_articles"), int),
        **dict.fromkeys(("invented", "numbered"), bool),
        **dict.fromkeys(("platform", "look_out_for"), str | None),
        **dict.fromkeys(("notes", "row_counts", "made_from"), list),
        **dict.fromkeys(("labels", "columns_read"), dict),
    },
    "run": {
        **dict.fromkeys(("name", "created", "dataset"), str),
        "macro_f1": float | int,
        "summary": {"settings": {"preset": str}, "split": str, "scoring": dict | None},
    },
}
# Every page lists the workspace several times.
_parsed = lru_cache(maxsize=1024)(json.loads)


def read_manifest(kind: Kind, folder: Path) -> dict[str, Any]:
    """All of it but the format. Empty if it is damaged."""
    try:
        manifest = _parsed(patiently((folder / MANIFEST).read_bytes))
    except (OSError, ValueError):
        return {}
    if not _fits(manifest, {"format": int}):
        return {}
    if manifest["format"] > FORMAT_VERSION:
        raise UserError(
            f"The workspace {folder.parent.parent} was written by a newer GDMFN. Upgrade GDMFN, "
            "or set GDMFN_HOME to another folder."
        )
    whole = _fits(manifest, _SHAPES[kind])
    return {key: value for key, value in manifest.items() if key != "format"} if whole else {}


def _fits(value: object, shape: Any) -> bool:
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    return isinstance(value, dict) and all(
        key in value and _fits(value[key], part) for key, part in shape.items()
    )
