"""A large file of which only some spans are read."""

import bisect
import errno
import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Protocol

from ingest.readers.tree import Progress, no_progress
from ingest.sources import limits

# Reading across a gap this small costs less than another request.
_GAP = 128 * 1024
_LONGEST_SPAN = 4 * limits.MIB
# After each chunk, a background thread has to wait for the interpreter's lock again.
_HASHED_AT_ONCE = 8 * limits.MIB


class Blob(Protocol):
    @property
    def size(self) -> int: ...

    def read(self, spans: Sequence[range]) -> Iterable[bytes]:
        """The bytes of each span, in the order given."""


class LocalBlob:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, io.SEEK_END)

    def read(self, spans: Sequence[range]) -> Iterator[bytes]:
        for span in spans:
            self._file.seek(span.start)
            yield self._file.read(len(span))

    def sha256(self) -> str:
        return self.digest("sha256")

    def digest(self, algorithm: str) -> str:
        digest = hashlib.new(algorithm, usedforsecurity=False)
        self._file.seek(0)
        while chunk := self._file.read(_HASHED_AT_ONCE):
            digest.update(chunk)
        return digest.hexdigest()


def coalesced(spans: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start - merged[-1].stop <= _GAP and len(merged[-1]) < _LONGEST_SPAN:
            merged[-1] = range(merged[-1].start, max(span.stop, merged[-1].stop))
        else:
            merged.append(span)
    return merged


class BlobFile(io.RawIOBase):
    """A blob as the seekable file that `zipfile` wants, served from spans loaded beforehand."""

    def __init__(self, name: str, blob: Blob) -> None:
        self._name = name
        self._blob = blob
        self._position = 0
        self._loaded: list[tuple[int, bytes]] = []

    def preload(self, spans: Iterable[range], progress: Progress = no_progress) -> None:
        missing = coalesced(span for span in spans if span and not self._holding(span))
        done, total = 0, sum(map(len, missing))
        limits.check_size(f"{self._name}: its packed source", total, limits.UNPACKED_BYTES)
        for span, data in zip(missing, self._blob.read(missing), strict=True):
            bisect.insort(self._loaded, (span.start, data))
            done += len(span)
            progress(done, total)

    def _holding(self, span: range) -> tuple[int, bytes] | None:
        after = bisect.bisect_right(self._loaded, span.start, key=lambda loaded: loaded[0])
        for start, data in self._loaded[max(after - 2, 0) : after]:
            if span.stop <= start + len(data):
                return start, data
        return None

    def read(self, size: int = -1, /) -> bytes:
        end = self._blob.size if size < 0 else min(self._position + size, self._blob.size)
        span = range(self._position, end)
        if not span:
            return b""
        self._position = end
        if held := self._holding(span):
            start, data = held
            return data[span.start - start : end - start]
        # Members are preloaded, so only the directory comes this way.
        limits.check_size(f"{self._name}: its directory", len(span), limits.ZIP_DIRECTORY_BYTES)
        return b"".join(self._blob.read([span]))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        position = offset + (0, self._position, self._blob.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "an offset lies before the start of the file")
        self._position = position
        return position

    def seekable(self) -> bool:
        return True
