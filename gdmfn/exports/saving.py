"""Writing an export in the format that its name asks for."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from gdmfn.errors import UserError
from gdmfn.files import replacing

Content = TypeVar("Content")


def checked_suffix(path: Path, suffixes: Collection[str]) -> str:
    """So that a mistake in the path is found before any long work."""
    if (suffix := path.suffix.lower()) not in suffixes:
        raise UserError(f"Cannot export to {path.name}. End its name in {', '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    return suffix


def save(content: Content, path: Path, formats: Mapping[str, Callable[[Content], bytes]]) -> None:
    written = formats[checked_suffix(path, formats)](content)
    with replacing(path) as temporary:
        temporary.write_bytes(written)
