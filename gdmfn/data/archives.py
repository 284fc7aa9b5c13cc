"""The files in zip and tar archives and in compressed files, read within the limits.

A member's name is only ever a label: nothing is written under it, and links are not followed.
"""

import bz2
import errno
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from gdmfn.data import limits
from gdmfn.errors import UserError
from gdmfn.progress import Progress

ARCHIVE_NAME = re.compile(r"\.(zip|tar|gz|bz2|xz|tgz|tbz2?|txz|7z|rar|zst)$", re.IGNORECASE)
_TAR_NAME = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)
_COMPRESSED_NAME = re.compile(r"\.(csv|tsv|json|jsonl|ndjson)\.(gz|bz2|xz)$", re.IGNORECASE)
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_BLOCK_BYTES = 2**22
_BYTES_IN_MEMORY = 400 * 10**6
_TAR_HEADER_BYTES = 2**16
_ZIP_DIRECTORY_BYTES = 150 * 10**6
_UTF8_FLAG = 0x800
# Zip files raise RuntimeError when they are encrypted or use an unknown compression. Both kinds
# let LookupError, OverflowError and ValueError through from a garbled header.
_DAMAGE = (EOFError, LookupError, OSError, OverflowError, RuntimeError, ValueError)
_BAD_DATA = (lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


def members(path: Path, progress: Progress, closing: ExitStack) -> Iterator[Member] | None:
    """None if `path` is not packed. They can be read until `closing` is closed."""
    if path.suffix.lower() == ".zip":
        return _zip_members(path, closing)
    if _TAR_NAME.search(path.name):
        return _tar_members(path, progress, closing)
    return _only_member(path, closing) if _COMPRESSED_NAME.search(path.name) else None


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (*_DAMAGE, *_BAD_DATA) as error:
        # A full disk or a missing permission is no fault of the archive's. A bad offset is.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise UserError(
            f"{name} is damaged, incomplete or locked with a password. Download or pack it again."
        ) from error


class _ZipStream(io.BufferedReader):
    """zipfile reads the whole directory at once and parses it all, whatever count is declared."""

    opened = False

    def read(self, size: int | None = -1) -> bytes:
        if self.opened:
            return super().read(size)
        name = Path(self.name).name
        limits.check_count(name, size or 0, _ZIP_DIRECTORY_BYTES, "bytes of file names")
        content = super().read(size)
        limits.check_files(name, content.count(b"PK\x01\x02"))
        return content


def _zip_members(path: Path, closing: ExitStack) -> Iterator[Member]:
    stream = closing.enter_context(_ZipStream(io.FileIO(path)))
    with _reading(path.name):
        archive = zipfile.ZipFile(stream)
    stream.opened = True
    size = sum(member.file_size for member in archive.infolist())
    limits.check_expansion(path.name, size, path.stat().st_size)
    for member in archive.infolist():
        if not member.filename.endswith(("/", "\\")):
            read = partial(_unzipped, path.name, archive, member)
            yield Member(f"{path.name}/{_zip_name(member)}", member.file_size, read)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without the flag that says so."""
    with suppress(UnicodeError):
        if not member.flag_bits & _UTF8_FLAG:
            return member.filename.encode("cp437").decode()
    return member.filename


def _unzipped(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the declared size is unpacked. If that is false, the checksum fails."""
    stream: Any
    with _reading(name), archive.open(member) as stream:
        step = min(member.file_size + 1, _BLOCK_BYTES)
        if member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            # zipfile unpacks all that it reads of these, and 50 bytes of bzip2 can hold 45 MB.
            stream.MIN_READ_SIZE = step = 64
        return b"".join(iter(partial(stream.read1, step), b""))


class _Unpacker:
    """Reads a file that may be compressed, and keeps parts of it: a stream cannot go back."""

    def __init__(self, path: Path, closing: ExitStack) -> None:
        self.name, self.raw = path.name, closing.enter_context(path.open("rb"))
        opening = self.raw.peek()
        opener = next((o for mark, o in _DECOMPRESSORS.items() if opening.startswith(mark)), None)
        self.stream: IO[bytes] = self.raw
        if opener:
            # A tar's many small reads would each go through the decompressor's Python.
            self.stream = closing.enter_context(io.BufferedReader(opener(self.raw), 2**18))
        self._kept = closing.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY))  # noqa: SIM115
        self.position = 0

    def read(self, size: int) -> bytes:
        block = self.stream.read(size)
        self.position += len(block)
        if self.position > limits.FREE_BYTES:
            limits.check_expansion(self.name, self.position, self.raw.tell())
        return block

    def keep(self, name: str, most: int) -> Member:
        """The next `most` bytes, or all that are left."""
        start, size = self._kept.seek(0, io.SEEK_END), 0
        while size < most and (block := self.read(min(most - size, _BLOCK_BYTES))):
            size += self._kept.write(block)
        return Member(name, size, partial(self._recall, start, size))

    def _recall(self, start: int, size: int) -> bytes:
        self._kept.seek(start)
        return self._kept.read(size)


def _only_member(path: Path, closing: ExitStack) -> Iterator[Member]:
    with _reading(path.name):
        unpacker = _Unpacker(path, closing)
        if unpacker.stream is unpacker.raw:
            raise gzip.BadGzipFile
        member = unpacker.keep(path.stem, limits.MAX_FILE_BYTES + 1)
    if member.size > limits.MAX_FILE_BYTES:
        raise limits.file_too_large(path.name)
    yield member


class _TarHeaders:
    """The stream as tarfile sees it. Unchecked, it reads headers of any length that they claim."""

    def __init__(self, unpacker: _Unpacker) -> None:
        self.unpacker, self.start = unpacker, 0

    def tell(self) -> int:
        return self.unpacker.position

    def seek(self, position: int) -> None:
        self.read(position - self.tell())

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.start + _TAR_HEADER_BYTES - self.tell():
            raise tarfile.ReadError("overlong header")
        return self.unpacker.read(size)


def _tar_members(path: Path, progress: Progress, closing: ExitStack) -> Iterator[Member]:
    name, packed, count = path.name, path.stat().st_size, 0
    with _reading(name):
        unpacker = _Unpacker(path, closing)
        headers: Any = _TarHeaders(unpacker)
        archive: Any = tarfile.TarFile(fileobj=headers, encoding="utf-8", errors="replace")
        while header := archive.next():
            # tarfile would hold on to every header.
            archive.members.clear()
            archive.pax_headers.clear()
            limits.check_files(name, count := count + 1)
            limits.check_expansion(name, unpacker.position + header.size, packed)
            if count % 2000 == 1:
                progress.report(f"Unpacking {name}", unpacker.raw.tell() / packed)
            if header.isfile():
                member = unpacker.keep(f"{name}/{header.name}", header.size)
                if member.size != header.size or header.issparse():
                    raise tarfile.ReadError("incomplete member")
                yield member
            headers.start = unpacker.position
        # tarfile takes a cut-off or garbled header for the end. A whole archive ends in zeros,
        # and reading them also makes the decompressor verify its checksum.
        ending = unpacker.read(2**24)
        if not ending or ending.strip(b"\0"):
            raise tarfile.ReadError("no end-of-archive marker")
