"""Reading chosen members of a wheel, and checking them against its RECORD."""

import base64
import csv
import hashlib
import re
from collections.abc import Collection

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.text import counted
from ingest.sources import limits, metadata
from ingest.sources.archives.zips import Zip
from ingest.sources.package import Layout, is_compiled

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


def is_wheel(archive: Zip) -> bool:
    return any(map(_METADATA.fullmatch, archive.members))


class Wheel:
    def __init__(self, archive: Zip) -> None:
        self._archive = archive
        self._name = archive.name
        self._info = self._dist_info()
        described, listing = f"{self._info}/METADATA", f"{self._info}/RECORD"
        data = archive.read([path for path in (described, listing) if path in archive.members])
        self.metadata = metadata.of_wheel(data[described])
        if not self.metadata.project or not self.metadata.release:
            raise BadInput(f"{self._name}: {described} does not give a valid Name and Version")
        self._record = self._parsed_record(data[listing]) if listing in data else None
        self._unchecked: set[str] = set()
        # The ops of a lost file would look removed, so it is offered, and refused if asked for.
        lost = (path for path in self._record or () if not is_compiled(path))
        self.paths = dict.fromkeys([*archive.members, *lost]).keys()
        limits.check_member_count(self._name, len(self.paths))
        installed = {path: member for member in self.paths if (path := installed_path(member))}
        self.layout = Layout(
            installed,
            requires=self.metadata.requires,
            description=self.metadata.description,
            requires_python=self.metadata.requires_python,
        )

    def tags(self) -> str | None:
        """From the WHEEL file. Some builds get that wrong, so a file's name is asked first."""
        path = f"{self._info}/WHEEL"
        data = self._archive.read([path])[path] if path in self._archive.members else b""
        tags = re.findall(r"^Tag: *(\w+)-(\w+)-(\w+)", decoded(data, "replace"), re.MULTILINE)
        return "-".join(".".join(sorted(set(part))) for part in zip(*tags, strict=True)) or None

    def content_id(self, path: str) -> None:
        return None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Only files that give ops are checked: real wheels have their METADATA edited later."""
        if lost := [path for path in paths if path not in self._archive.members]:
            raise BadInput(f"{self._name} lacks {_some(lost)} that its RECORD lists")
        files = self._archive.read(paths)
        for path, data in files.items():
            if self._record is not None and not is_compiled(path):
                self._check(path, data, self._record.get(path, ""))
        return files

    def warnings(self) -> list[str]:
        if self._record is None:
            return ["the wheel has no RECORD to check its files against"]
        return [f"RECORD has no digest for {_some(self._unchecked)}"] if self._unchecked else []

    def _dist_info(self) -> str:
        found = [path for path in self._archive.members if _METADATA.fullmatch(path)]
        if len(found) != 1:
            raise BadInput(
                f"{self._name} is a zip archive but not a wheel: it has {len(found) or 'no'} "
                "*.dist-info/METADATA"
            )
        return found[0].partition("/")[0]

    def _parsed_record(self, data: bytes) -> dict[str, str]:
        with self._archive.damage("has an unreadable RECORD"):
            rows = csv.reader(decoded(data).splitlines())
            return {row[0].replace("\\", "/"): row[1] for row in rows if len(row) > 1}

    def _check(self, path: str, data: bytes, recorded: str) -> None:
        algorithm, _, expected = recorded.partition("=")
        if algorithm not in _RECORD_HASHES:
            self._unchecked.add(path)
        elif not _is_spelling_of(hashlib.new(algorithm, data).digest(), expected):
            raise BadInput(
                f"{self._name}: {path} does not match its digest in the wheel's RECORD, "
                "so it was altered after the wheel was built"
            )


def _is_spelling_of(digest: bytes, text: str) -> bool:
    """The standard asks for unpadded URL-safe base64; some tools that repack wheels differ."""
    spellings = base64.urlsafe_b64encode(digest), base64.b64encode(digest), digest.hex().encode()
    return text.rstrip("=").encode() in (each.rstrip(b"=") for each in spellings)


def _some(paths: Collection[str]) -> str:
    return f"{counted(len(paths), 'file')} ({min(paths)}{', ...' if len(paths) > 1 else ''})"
