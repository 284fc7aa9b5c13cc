"""Files, folders and archives as one flat list of files. Archives are never unpacked to disk."""

import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

import chardet

from gdmfn.errors import UserError
from gdmfn.progress import Progress

MAX_BYTES = 8 * 10**9
MAX_FILES = 1_000_000
# What spreadsheets and editors save. Rarer ones would only be mistaken for these in a short file.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gb18030", "big5", "cp932"]
_ENCODINGS += ["cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]
TAR_NAME = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)
_GZIP_NAME = re.compile(r"\.(csv|tsv|json|jsonl|ndjson)\.gz$", re.IGNORECASE)
_COPY = re.compile(r"copy \d+")
# Zip files raise RuntimeError when they are encrypted or use an unknown compression.
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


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


def list_files(paths: Sequence[Path], progress: Progress) -> list[SourceFile]:
    """Every file under `paths` but the hidden ones, in an order that does not depend on packing."""
    files, total = [], 0
    seen: Counter[str] = Counter()
    for path, part in zip(paths, progress.split([1] * len(paths)), strict=True):
        found = []
        for count, file in enumerate(_entries(path, part), start=1):
            total += file.size
            check_limits(path, count, total)
            if not any(name.startswith((".", "__MACOSX", "~$")) for name in file.path.parts[-2:]):
                found.append(file)
        if not any(file.size for file in found):
            raise UserError(f"{path.name} is empty. Choose a file that holds articles.")
        # Two archives or folders of one name must not look like one.
        seen[path.name] += 1
        if (copy := seen[path.name]) > 1:
            found = [replace(file, path=f"copy {copy}" / file.path) for file in found]
        files += sorted(found, key=lambda file: file.path.parts)
    return files


def check_limits(path: PurePath, files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise UserError(
            f"{path.name} is too large: the limits are {MAX_FILES:,} files and "
            f"{MAX_BYTES / 1e9:g} GB unpacked. Import a part of it."
        )


def _entries(path: Path, progress: Progress) -> Iterator[SourceFile]:
    progress.report(f"Opening {path.name}")
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the spelling of the path.")
    if path.is_dir():
        root = path.resolve()
        for file in filter(Path.is_file, root.rglob("*")):
            name = PurePosixPath(root.name or "folder", *file.parts[len(root.parts) :])
            yield SourceFile(name, file.stat().st_size, file.read_bytes)
    elif path.stat().st_size and path.suffix.lower() == ".zip":
        yield from _zip_entries(path)
    elif path.stat().st_size and TAR_NAME.search(path.name):
        yield from _tar_entries(path, progress)
    elif path.stat().st_size and _GZIP_NAME.search(path.name):
        with _reading_archive(path), gzip.open(path) as stream:
            content = b"".join(_within_limits(path, iter(partial(stream.read, 2**26), b"")))
        yield SourceFile(PurePosixPath(path.stem), len(content), partial(bytes, content))
    else:
        yield SourceFile(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)


def _within_limits(path: Path, blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        check_limits(path, 1, size := size + len(block))
        yield block


@contextmanager
def _reading_archive(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except _DAMAGE as error:
        raise UserError(
            f"{path.name} is damaged, incomplete or locked with a password. "
            "Download or pack it again."
        ) from error


def _member_path(archive: Path, member: str) -> PurePosixPath:
    return PurePosixPath(archive.name + "/" + member.replace("\\", "/"))


def _zip_entries(path: Path) -> Iterator[SourceFile]:
    with _reading_archive(path):
        archive = zipfile.ZipFile(path)

    def read(member: zipfile.ZipInfo) -> bytes:
        with _reading_archive(path):
            return archive.read(member)

    for member in archive.infolist():
        if not member.is_dir():
            name = _member_path(path, member.filename)
            yield SourceFile(name, member.file_size, partial(read, member))


def _tar_entries(path: Path, progress: Progress) -> Iterator[SourceFile]:
    """A compressed tar can only be read in order, so its files are held in memory."""
    packed = path.stat().st_size
    with _reading_archive(path), path.open("rb") as raw, tarfile.open(fileobj=raw) as archive:
        for count, member in enumerate(archive):
            check_limits(path, count, member.offset_data + member.size)
            if count % 2000 == 0:
                progress.report(f"Unpacking {path.name}", raw.tell() / packed)
            if member.isfile() and (stream := archive.extractfile(member)):
                content = partial(bytes, stream.read())
                yield SourceFile(_member_path(path, member.name), member.size, content)
        # tarfile takes a cut-off or garbled header for the end. A whole archive ends in zeros,
        # and reading them also makes the decompressor verify its checksum.
        ending = archive.fileobj.read(2**24)
        if not ending or ending.strip(b"\0"):
            raise tarfile.ReadError("no end-of-archive marker")
