"""Reading chosen members of a zip archive."""

import csv
import itertools
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from catalog.model.errors import BadInput
from ingest.readers.tree import Progress
from ingest.sources import limits
from ingest.sources.archives.blob import Blob, BlobFile
from ingest.sources.package import is_compiled

ZIP_MAGIC = b"PK\x03\x04", b"PK\x05\x06"

_TAIL = 66 * 1024  # A zip ends with its end record and a comment of up to 64 KiB.
_LONGEST_HEADER = 30 + 2 * 0xFFFF


class Zip:
    def __init__(self, name: str, blob: Blob, progress: Progress) -> None:
        limits.check_size(name, blob.size, limits.ARCHIVE_BYTES)
        self.name = name
        self._progress = progress
        self._budget = limits.UnpackBudget(name)
        self._file = BlobFile(name, blob)
        self._file.preload([range(max(blob.size - _TAIL, 0), blob.size)])
        with self.damage("is not a whole zip archive"):
            self._zip = zipfile.ZipFile(self._file)
        self.members = self._listed()
        starts = sorted({member.header_offset for member in self._zip.infolist()})
        self._next_start = dict(itertools.pairwise([*starts, self._zip.start_dir]))

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        members = {path: self.members[path] for path in paths if not is_compiled(path)}
        self._budget.spend({path: member.file_size for path, member in members.items()})
        self._file.preload(map(self._span, members.values()), self._progress)
        return {path: self._unpack(members[path]) if path in members else b"" for path in paths}

    @contextmanager
    def damage(self, complaint: str) -> Iterator[None]:
        try:
            yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            csv.Error,
            EOFError,
            NotImplementedError,
            ValueError,
        ) as error:
            raise limits.damaged(self.name, complaint, error) from error

    def _listed(self) -> dict[str, zipfile.ZipInfo]:
        limits.check_member_count(self.name, len(self._zip.infolist()))
        members: dict[str, zipfile.ZipInfo] = {}
        for member in self._zip.infolist():
            path = member.filename.replace("\\", "/")
            limits.check_member_path(self.name, path)
            if not 0 <= member.header_offset < self._zip.start_dir:
                raise BadInput(f"{self.name} is damaged: {path} lies outside the archive")
            if not path.endswith("/") and members.setdefault(path, member).CRC != member.CRC:
                raise BadInput(f"{self.name} has two different members named {path}")
        return members

    def _span(self, member: zipfile.ZipInfo) -> range:
        # The directory does not give the length of a member's own header.
        start = member.header_offset
        longest = start + _LONGEST_HEADER + member.compress_size
        return range(start, min(self._next_start[start], longest))

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        # zipfile cannot bound the output of the other methods.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{self.name}: {member.filename} is neither stored nor deflated")
        if member.flag_bits & 1:
            raise BadInput(f"{self.name}: {member.filename} is encrypted")
        with self.damage(f"is damaged at {member.filename}"), self._zip.open(member) as stream:
            # Asking for a size keeps a member that lies about its own from filling memory.
            return stream.read(member.file_size + 1)
