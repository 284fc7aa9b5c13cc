"""What a visitor to a shared workspace may learn of an entry or a fault. Quick to import."""

import re
from typing import Any

from gdmfn.workspace.manifest import Kind

UNAVAILABLE = "This cannot be shown at present. Tell whoever runs this server."
# From the root, a drive or `~` to the last separator. Folders' names may have spaces in them.
_FOLDERS = re.compile(r"(?<![\w.-])(?:[A-Za-z]:|~|\.\.?)?[\\/].*[\\/]")


def without_folders(text: str) -> str:
    return _FOLDERS.sub("", text)


def for_visitors(kind: Kind, details: dict[str, Any]) -> dict[str, Any]:
    """A manifest without the import's account of the owner's files, or the folders of models."""
    if kind == "dataset":
        return details | {"notes": [], "row_counts": [], "columns_read": {}}
    summary = details["summary"]
    parts = summary.keys() & {"settings", "left_out", "notes"}
    return details | {"summary": summary | {part: _cleaned(summary[part]) for part in parts}}


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(one) for key, one in value.items()}
    if isinstance(value, list):
        return [*map(_cleaned, value)]
    return without_folders(value) if isinstance(value, str) else value
