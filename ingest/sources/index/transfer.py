"""An archive on a server: read by range requests, or downloaded whole where those are refused."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.pool import ThreadPool
from typing import IO

import requests

from ingest.readers.tree import Progress
from ingest.sources import limits
from ingest.sources.archives.blob import LocalBlob
from ingest.sources.index.choice import IndexFile
from ingest.sources.index.connection import (
    PARALLEL_REQUESTS,
    Connection,
    CutShort,
    Refused,
    TransferFailed,
    chunks,
)

_RANGES_REFUSED = frozenset({400, 405, 416, 501})
# Offsets count the file's own bytes, so it must not be compressed again on the way.
_AS_STORED = {"Accept-Encoding": "identity"}


class RangesIgnored(Exception):
    """The server answered a range request with something else."""


class RemoteBlob:
    """A server may stop sending parts at any request. The rest then comes from a whole copy."""

    def __init__(
        self, connection: Connection, file: IndexFile, progress: Progress, cleanup: ExitStack
    ) -> None:
        self._connection = connection
        self._file = file
        self._progress = progress
        self._cleanup = cleanup
        self._whole: LocalBlob | None = None
        self.verified_sha256: str | None = None
        try:
            _, self.size = _get_range(connection, file.filename, file.url, range(1))
        except RangesIgnored:
            self.size = self._download().size

    def read(self, spans: Sequence[range]) -> Iterator[bytes]:
        done = 0
        if self._whole is None:
            with suppress(RangesIgnored):
                for data in self._read_parts(spans):
                    done += 1
                    yield data
                return
        whole = self._whole or self._download()
        self._check_unchanged(whole.size)
        yield from whole.read(spans[done:])

    def _read_parts(self, spans: Sequence[range]) -> Iterator[bytes]:
        if len(spans) < 2:
            yield from map(self._read_one, spans)
            return
        # Unlike an executor's threads, a ThreadPool's do not hold up an interrupted process.
        with ThreadPool(PARALLEL_REQUESTS) as pool:
            yield from pool.imap(self._read_one, spans)

    def _read_one(self, span: range) -> bytes:
        data, size = _get_range(self._connection, self._file.filename, self._file.url, span)
        self._check_unchanged(size)
        return data

    def _check_unchanged(self, size: int) -> None:
        if size != self.size:
            name = self._file.filename
            raise TransferFailed(f"{name} changed on the index while it was being read; run again")

    def _download(self) -> LocalBlob:
        copy = self._cleanup.enter_context(downloaded(self._connection, self._file, self._progress))
        self.verified_sha256 = verified(self._file, copy)
        self._whole = LocalBlob(copy)
        return self._whole


def _stored(response: requests.Response, what: str, limit: int) -> Iterator[bytes]:
    """Yield the body undecoded, as pip does: some servers label a `.tar.gz` as gzip-encoded."""
    response.raw.headers.discard("Content-Encoding")
    return chunks(response, what, limit)


def _get_range(connection: Connection, name: str, url: str, span: range) -> tuple[bytes, int]:
    """The bytes, and the size of the whole file."""
    wanted = f"{span.start}-{span.stop - 1}"

    def consume(response: requests.Response) -> tuple[bytes, int]:
        sent = re.fullmatch(rf"bytes {wanted}/(\d+)", response.headers.get("Content-Range", ""))
        if response.status_code != 206 or not sent:
            raise RangesIgnored
        data = b"".join(_stored(response, f"a part of {name}", len(span) + limits.MIB))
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
    connection: Connection, listed: IndexFile, progress: Progress
) -> Iterator[IO[bytes]]:
    name = listed.filename
    with tempfile.TemporaryFile() as file:

        def consume(response: requests.Response) -> None:
            file.seek(0)
            file.truncate()
            promised = response.headers.get("Content-Length", "")
            for chunk in _stored(response, name, limits.ARCHIVE_BYTES):
                file.write(chunk)
                progress(file.tell(), int(promised) if promised.isdecimal() else 0)

        connection.get(name, listed.url, _AS_STORED, consume)
        file.seek(0)
        yield file


def verified(listed: IndexFile, copy: IO[bytes]) -> str:
    """The SHA-256 of a whole file, which must have the best digest that the index gave."""
    blob = LocalBlob(copy)
    sha256 = blob.sha256()
    if listed.digest:
        algorithm, expected = listed.digest
        found = sha256 if algorithm == "sha256" else blob.digest(algorithm)
        if found != expected:
            name = algorithm.upper().replace("SHA", "SHA-")
            raise TransferFailed(
                f"{listed.filename} has the {name} {found}, but the index says {expected}"
            )
    return sha256
