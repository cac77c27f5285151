"""A wheel on a server: read by range requests, or downloaded whole where those are refused."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import IO

import requests

from catalog.model.errors import BadInput
from ingest.sources import limits
from ingest.sources.blob import Blob, LocalBlob
from ingest.sources.connection import PARALLEL_REQUESTS, Connection, CutShort, Refused, chunks
from ingest.sources.package import Progress

_RANGES_REFUSED = frozenset({400, 405, 416, 501})
# Offsets count the file's own bytes, so it must not be compressed again on the way.
_AS_STORED = {"Accept-Encoding": "identity"}


class RangesIgnored(Exception):
    """The server answered a range request with something else."""


@dataclass(frozen=True)
class RemoteBlob:
    connection: Connection
    name: str
    url: str
    size: int

    def read(self, spans: Sequence[range]) -> Iterator[bytes]:
        if len(spans) < 2:
            yield from map(self._read_one, spans)
            return
        # Unlike an executor's threads, a ThreadPool's do not hold up an interrupted process.
        with ThreadPool(PARALLEL_REQUESTS) as pool:
            yield from pool.imap(self._read_one, spans)

    def _read_one(self, span: range) -> bytes:
        data, size = _get_range(self.connection, self.name, self.url, span)
        if size != self.size:
            raise BadInput(f"{self.name} changed on the index while it was being read; run again")
        return data


def ranged(connection: Connection, name: str, url: str) -> Blob:
    """Raises RangesIgnored, now or at any later read, if the server will not send parts."""
    _, size = _get_range(connection, name, url, range(1))
    return RemoteBlob(connection, name, url, size)


def _get_range(connection: Connection, name: str, url: str, span: range) -> tuple[bytes, int]:
    """The bytes, and the size of the whole file."""
    wanted = f"{span.start}-{span.stop - 1}"

    def consume(response: requests.Response) -> tuple[bytes, int]:
        sent = re.fullmatch(rf"bytes {wanted}/(\d+)", response.headers.get("Content-Range", ""))
        if response.status_code != 206 or not sent:
            raise RangesIgnored
        data = b"".join(chunks(response, f"a part of {name}", len(span) + limits.MIB))
        if len(data) != len(span):
            raise CutShort
        return data, int(sent[1])

    try:
        return connection.get(name, url, {**_AS_STORED, "Range": f"bytes={wanted}"}, consume)
    except Refused as refusal:
        if refusal.status in _RANGES_REFUSED:
            raise RangesIgnored from None
        raise


@contextmanager
def downloaded(
    connection: Connection, name: str, url: str, progress: Progress
) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:

        def consume(response: requests.Response) -> None:
            file.seek(0)
            file.truncate()
            promised = response.headers.get("Content-Length", "")
            for chunk in chunks(response, name, limits.WHEEL_BYTES):
                file.write(chunk)
                progress(file.tell(), int(promised) if promised.isdecimal() else 0)

        connection.get(name, url, _AS_STORED, consume)
        file.seek(0)
        yield file


def verified(name: str, file: IO[bytes], expected: str | None) -> tuple[Blob, str]:
    """A whole file and its digest, which must be the one that the index gave."""
    blob = LocalBlob(file)
    sha256 = blob.sha256()
    if expected not in (None, sha256):
        raise BadInput(f"{name} has the SHA-256 {sha256}, but the index says {expected}")
    return blob, sha256
