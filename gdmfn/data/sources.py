"""Files, folders and archives as one flat list of files."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import chardet

from gdmfn.data import limits
from gdmfn.data.archives import Member, members
from gdmfn.errors import UserError
from gdmfn.progress import Progress

# What spreadsheets and editors save. Rarer ones would only be mistaken for these in a short file.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gb18030", "big5", "cp932"]
_ENCODINGS += ["cp949", "mac-roman", *(f"cp{page}" for page in range(1250, 1257))]
_COPY = re.compile(r"copy \d+")


@dataclass(frozen=True)
class SourceFile:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_packed(self) -> bool:
        """Whether it was found in a folder or an archive, rather than named by the user."""
        return len(self.path.parts) > (2 if _COPY.fullmatch(self.path.parts[0]) else 1)

    def text(self) -> str:
        return self._decoded(self.read())[0]

    def utf8(self) -> bytes:
        text, encoding = self._decoded(content := self.read())
        return content if encoding == "utf-8" else text.encode()

    def _decoded(self, content: bytes) -> tuple[str, str]:
        found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
        try:
            return content.decode(encoding), encoding
        except UnicodeError as error:
            message = f"{self.path.name} is not readable text. Save it again as UTF-8."
            raise UserError(message) from error


def list_files(
    paths: Sequence[Path], progress: Progress, closing: ExitStack | None = None
) -> list[SourceFile]:
    """Every file under `paths` but the hidden ones, in an order that does not depend on packing.

    Archives stay open until `closing` is closed, and until then Windows cannot delete them.
    """
    files: list[SourceFile] = []
    total = 0
    seen: Counter[str] = Counter()
    for path, part in zip(paths, progress.split([1] * len(paths)), strict=True):
        found = []
        for file in files_in(path, part, closing or ExitStack()):
            found.append(file)
            limits.check_files(path.name, len(files) + len(found))
            limits.check_total_size(path.name, total := total + file.size)
        # An archive may have been made from within a hidden folder, such as a download cache.
        found = [file for file in found if not _is_hidden(file.path.parts[1:])] or found
        if not any(file.size for file in found):
            raise UserError(f"{path.name} is empty. Choose a file that holds articles.")
        # Two archives or folders of one name must not look like one.
        seen[path.name] += 1
        if (copy := seen[path.name]) > 1:
            found = [replace(file, path=f"copy {copy}" / file.path) for file in found]
        files += sorted(found, key=lambda file: file.path.parts)
    return files


def files_in(path: Path, progress: Progress, closing: ExitStack) -> Iterator[SourceFile]:
    """Those that are not hidden, as they are found."""
    progress.report(f"Opening {path.name}")
    for name, size, read in _members(path, progress, closing):
        # A name that is not UTF-8 arrives with lone surrogates, which no table can hold.
        place = PurePosixPath(name.replace("\\", "/").encode(errors="replace").decode())
        limits.check_path(place)
        if not _is_hidden(place.parts[1:][-2:] or place.parts):
            too_large = size > limits.MAX_FILE_BYTES
            yield SourceFile(place, size, partial(_refuse, place.name) if too_large else read)


def _is_hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in parts if part != "..")


def _refuse(name: str) -> bytes:
    """Only when it is read: a video or a model may lie beside the data."""
    raise limits.file_too_large(name)


def _members(path: Path, progress: Progress, closing: ExitStack) -> Iterator[Member]:
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the spelling of the path.")
    if path.is_dir():
        return _folder_members(path.resolve())
    size = path.stat().st_size
    packed = members(path, progress, closing) if size else None
    return packed or iter([Member(path.name, size, path.read_bytes)])


def _folder_members(root: Path) -> Iterator[Member]:
    count = 0
    for folder, folders, names in os.walk(root, onerror=_raise):
        folders[:] = [name for name in folders if not _is_hidden([name])]
        place = PurePosixPath(root.name or "folder", *Path(folder).parts[len(root.parts) :])
        limits.check_path(place)
        limits.check_files(root.name, count := count + len(folders) + len(names))
        for file in filter(Path.is_file, map(Path(folder).joinpath, names)):
            yield Member(f"{place}/{file.name}", file.stat().st_size, file.read_bytes)
        # Followed, a link could bring in private files. Listed, it is reported as not read.
        for link in filter(Path.is_symlink, map(Path(folder).joinpath, folders)):
            yield Member(f"{place}/{link.name} (a link to a folder)", 0, bytes)


def _raise(error: OSError) -> None:
    raise error
