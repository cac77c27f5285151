"""Reading chosen members of a wheel, and checking them against its RECORD."""

import base64
import csv
import hashlib
import itertools
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name, release_name
from catalog.model.text import counted
from ingest.sources import limits
from ingest.sources.blob import Blob, BlobFile, LocalBlob
from ingest.sources.package import (
    Contents,
    Package,
    Progress,
    Wanted,
    identity_in,
    is_compiled,
    no_progress,
)

ZIP_MAGIC = b"PK\x03\x04", b"PK\x05\x06"

_TAIL = 66 * 1024  # A zip ends with its end record and a comment of up to 64 KiB.
_LONGEST_HEADER = 30 + 2 * 0xFFFF
_RECORD_HASHES = frozenset({"sha256", "sha384", "sha512"})
_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")
_LIBRARY_FOLDER = re.compile(r"[^/]+\.data/(?:purelib|platlib)/")


def installed_path(member: str) -> str | None:
    """Where an installer puts a member, relative to site-packages; None if not among the code."""
    if library := _LIBRARY_FOLDER.match(member):
        return member[library.end() :]
    return None if member.partition("/")[0].endswith((".data", ".dist-info")) else member


def tags_in(filename: str) -> str | None:
    """`cp311-cp311-win_amd64`, spelled as in the name. None if it is not a wheel's name."""
    try:
        parse_wheel_filename(filename)
    except InvalidWheelFilename:
        return None
    return "-".join(filename.removesuffix(".whl").split("-")[-3:])


def same_tags(one: str, other: str) -> bool:
    """The alternatives within a tag, `py2.py3`, may come in any order."""

    def alternatives(tags: str) -> list[set[str]]:
        return [set(part.split(".")) for part in tags.lower().split("-")[-3:]]

    return alternatives(one) == alternatives(other)


def local_wheel(path: Path, name: str) -> Package:
    identified = _stamp(path)
    with path.open("rb") as file:
        wheel = Wheel(name, LocalBlob(file))
        project, release = wheel.identity()
        tags = tags_in(name) or wheel.tags()

    @cache
    def sha256() -> str:
        with path.open("rb") as file:
            return LocalBlob(file).sha256()

    def sha256_if_readable() -> str | None:
        """`load` then reports the fault, as that of this one source."""
        try:
            return sha256()
        except OSError:
            return None

    def load(wanted: Wanted, progress: Progress) -> Contents:
        with path.open("rb") as file:
            contents = Wheel(name, LocalBlob(file)).contents(wanted, progress)
        contents = contents._replace(verified_sha256=sha256())
        if _stamp(path) != identified:
            raise BadInput(f"{name} changed while it was being read; run again")
        return contents

    return Package(project, release, name, sha256_if_readable, load, tags)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class Wheel:
    def __init__(self, name: str, blob: Blob) -> None:
        limits.check_size(name, blob.size, limits.WHEEL_BYTES)
        self._name = name
        self._file = BlobFile(name, blob)
        self._file.preload([range(max(blob.size - _TAIL, 0), blob.size)])
        with self._damage("is not a whole zip archive"):
            self._zip = zipfile.ZipFile(self._file)
        self._members = self._listed()
        starts = sorted({member.header_offset for member in self._zip.infolist()})
        self._next_start = dict(itertools.pairwise([*starts, self._zip.start_dir]))
        self._info = self._dist_info()

    def identity(self) -> tuple[str, str]:
        path = f"{self._info}/METADATA"
        project, release = identity_in(self._read([path])[path])
        if not project or not release:
            raise BadInput(f"{self._name}: {path} does not give a valid Name and Version")
        return project_name(project), release_name(release)

    def tags(self) -> str | None:
        """From the WHEEL file. Some builds get that wrong, so a file's name is asked first."""
        path = f"{self._info}/WHEEL"
        text = self._read([path])[path].decode(errors="replace") if path in self._members else ""
        tags = re.findall(r"^Tag: *(\w+)-(\w+)-(\w+)", text, re.MULTILINE)
        return "-".join(".".join(sorted(set(part))) for part in zip(*tags, strict=True)) or None

    def contents(self, wanted: Wanted, progress: Progress) -> Contents:
        def is_wanted(member: str) -> bool:
            path = installed_path(member)
            return path is not None and wanted(path)

        chosen = list(filter(is_wanted, self._members))
        record_path = f"{self._info}/RECORD"
        sources = [member for member in chosen if not is_compiled(member)]
        if record_path in self._members:
            data = self._read([*sources, record_path], progress)
            record = self._record(data.pop(record_path))
            warnings = self._check(data, record)
            self._check_none_lost(filter(is_wanted, record))
        else:
            data = self._read(sources, progress)
            warnings = ["the wheel has no RECORD to check its files against"]
        files = {installed_path(member) or member: data.get(member, b"") for member in chosen}
        return Contents(files, tuple(warnings))

    def _listed(self) -> dict[str, zipfile.ZipInfo]:
        limits.check_member_count(self._name, len(self._zip.infolist()))
        members: dict[str, zipfile.ZipInfo] = {}
        for member in self._zip.infolist():
            path = member.filename.replace("\\", "/")
            limits.check_nesting(self._name, path)
            if path.startswith("/") or "/../" in f"/{path}":
                raise BadInput(f"{self._name}: the member {path} lies outside the wheel")
            if not 0 <= member.header_offset < self._zip.start_dir:
                raise BadInput(f"{self._name} is damaged: {path} lies outside the archive")
            if members.setdefault(path, member).CRC != member.CRC:
                raise BadInput(f"{self._name} has two different members named {path}")
        return members

    def _dist_info(self) -> str:
        found = [path for path in self._members if _METADATA.fullmatch(path)]
        if len(found) != 1:
            raise BadInput(
                f"{self._name} is a zip archive but not a wheel: it has {len(found) or 'no'} "
                "*.dist-info/METADATA. For an archive of source, unpack it and give the folder."
            )
        return found[0].partition("/")[0]

    def _read(self, paths: list[str], progress: Progress = no_progress) -> dict[str, bytes]:
        members = {path: self._members[path] for path in paths}
        limits.check_unpacked(self._name, {path: m.file_size for path, m in members.items()})
        self._file.preload(map(self._span, members.values()), progress)
        return {path: self._unpack(member) for path, member in members.items()}

    def _span(self, member: zipfile.ZipInfo) -> range:
        # The directory does not give the length of a member's own header.
        start = member.header_offset
        longest = start + _LONGEST_HEADER + member.compress_size
        return range(start, min(self._next_start[start], longest))

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        # zipfile cannot bound the output of the other methods.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{self._name}: {member.filename} is neither stored nor deflated")
        if member.flag_bits & 1:
            raise BadInput(f"{self._name}: {member.filename} is encrypted")
        with self._damage(f"is damaged at {member.filename}"), self._zip.open(member) as stream:
            # Asking for a size keeps a member that lies about its own from filling memory.
            return stream.read(member.file_size + 1)

    def _record(self, data: bytes) -> dict[str, str]:
        with self._damage("has an unreadable RECORD"):
            rows = csv.reader(data.decode("utf-8-sig").splitlines())
            return {row[0].replace("\\", "/"): row[1] for row in rows if len(row) > 1}

    def _check(self, members: dict[str, bytes], record: dict[str, str]) -> list[str]:
        """Only files that give ops are checked: real wheels have their METADATA edited later."""
        unchecked = []
        for path, data in members.items():
            algorithm, _, expected = record.get(path, "").partition("=")
            if algorithm not in _RECORD_HASHES:
                unchecked.append(path)
            elif not _is_spelling_of(hashlib.new(algorithm, data).digest(), expected):
                raise BadInput(
                    f"{self._name}: {path} does not match its digest in the wheel's RECORD, "
                    "so it was altered after the wheel was built"
                )
        return [f"RECORD has no digest for {_some(unchecked)}"] if unchecked else []

    def _check_none_lost(self, listed: Iterable[str]) -> None:
        """The ops of a lost file would look removed."""
        if lost := [path for path in listed if path not in self._members and not is_compiled(path)]:
            raise BadInput(f"{self._name} lacks {_some(lost)} that its RECORD lists")

    @contextmanager
    def _damage(self, complaint: str) -> Iterator[None]:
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
            raise BadInput(
                f"{self._name} {complaint} ({str(error) or 'it ends early'}); "
                "if it was cut short or garbled in transfer, fetch it again"
            ) from error


def _is_spelling_of(digest: bytes, text: str) -> bool:
    """The standard asks for unpadded URL-safe base64; some tools that repack wheels differ."""
    spellings = base64.urlsafe_b64encode(digest), base64.b64encode(digest), digest.hex().encode()
    return text.rstrip("=").encode() in (each.rstrip(b"=") for each in spellings)


def _some(paths: Collection[str]) -> str:
    return f"{counted(len(paths), 'file')} ({min(paths)}{', ...' if len(paths) > 1 else ''})"
