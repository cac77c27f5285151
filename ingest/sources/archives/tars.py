"""Reading chosen members of a tar archive in order, as a compressed one must be."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from catalog.model.errors import BadInput
from ingest.sources import limits
from ingest.sources.package import is_compiled

_DECOMPRESSORS: Mapping[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}

# Small files are kept from the pass that lists them, which mostly saves a second pass.
_LARGEST_KEPT = limits.MIB
_KEPT_BYTES = 64 * limits.MIB
_LARGEST_HEADER = limits.MIB


class _Member(NamedTuple):
    offset: int
    size: int
    data: bytes | None


class _Headers(io.RawIOBase):
    """The stream as `tarfile` sees it, which would read a header of any size that is claimed."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name = name
        self._stream = stream
        self._total = 0
        self.last = b""

    def read(self, size: int = -1, /) -> bytes:
        self._total += size
        limits.check_size(f"{self._name}: a member's header", abs(size), _LARGEST_HEADER)
        limits.check_size(f"{self._name}: its directory", self._total, limits.UNPACKED_BYTES)
        self.last = self._stream.read(size)
        return self.last

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()


class Tar:
    def __init__(self, name: str, file: IO[bytes]) -> None:
        limits.check_size(name, file.seek(0, io.SEEK_END), limits.ARCHIVE_BYTES)
        file.seek(0)
        start = file.read(8)
        file.seek(0)
        self.name = name
        self.members: dict[str, _Member] = {}
        self.links: dict[str, str] = {}
        self._budget = limits.UnpackBudget(name)
        self._stream = next(
            (v(file) for k, v in _DECOMPRESSORS.items() if start.startswith(k)), file
        )
        with self._damage():
            self._list()

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        members = {path: self.members[path] for path in paths if not is_compiled(path)}
        self._budget.spend({path: member.size for path, member in members.items()})
        found = dict.fromkeys(paths, b"")
        with self._damage():
            for path, member in sorted(members.items(), key=lambda each: each[1].offset):
                found[path] = self._unpack(member) if member.data is None else member.data
        return found

    def _unpack(self, member: _Member) -> bytes:
        self._stream.seek(member.offset)
        data: bytes = self._stream.read(member.size)
        if len(data) < member.size:
            raise EOFError
        return data

    def _list(self) -> None:
        headers = _Headers(self.name, self._stream)
        if not _is_header(self._stream.read(tarfile.BLOCKSIZE)):
            raise BadInput(f"{self.name} is compressed, but no sdist; unpack it and give the file")
        self._stream.seek(0)
        room = _KEPT_BYTES
        with tarfile.TarFile(fileobj=headers, encoding="utf-8") as archive:
            for count, info in enumerate(archive, start=1):
                limits.check_member_count(self.name, count)
                end = info.offset_data + info.size
                limits.check_size(f"{self.name}, unpacked,", end, limits.ARCHIVE_BYTES)
                room -= self._add(info, keep=info.size <= min(room, _LARGEST_KEPT))
        # tarfile takes a garbled header for the end, and only the very end has the checksum.
        if headers.last != bytes(tarfile.BLOCKSIZE):
            raise EOFError
        if len(self._stream.read(limits.FILE_BYTES)) == limits.FILE_BYTES:
            raise ValueError("more follows its end")

    def _add(self, info: tarfile.TarInfo, *, keep: bool) -> int:
        """Returns the number of bytes kept."""
        limits.check_member_path(self.name, info.name)
        path = posixpath.normpath(info.name)
        if info.issym():
            self.links[path] = info.linkname
        elif info.islnk() and posixpath.normpath(info.linkname) in self.members:
            self.members[path] = self.members[posixpath.normpath(info.linkname)]
        elif info.isreg() and not info.issparse() and info.size >= 0:
            member = _Member(info.offset_data, info.size, None)
            if keep:
                member = member._replace(data=self._unpack(member))
            earlier = self.members.setdefault(path, member)
            if earlier is not member and (not keep or earlier.data != member.data):
                raise BadInput(f"{self.name} has two different members named {path}")
            return len(member.data or b"")
        elif not info.isdir():
            raise BadInput(f"{self.name}: the member {path} is not a regular file")
        return 0

    @contextmanager
    def _damage(self) -> Iterator[None]:
        try:
            yield
        except (
            tarfile.TarError,
            zlib.error,
            lzma.LZMAError,
            OSError,
            EOFError,
            RecursionError,
            ValueError,
        ) as error:
            raise limits.damaged(self.name, "is not a whole tar archive", error) from error


def is_tar(start: bytes) -> bool:
    """Return whether a file's first block is that of a tar archive, or is compressed."""
    return start.startswith(tuple(_DECOMPRESSORS)) or _is_header(start[: tarfile.BLOCKSIZE])


def _is_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.TarError:
        return False
    return True
