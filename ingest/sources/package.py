"""One build of a release, wherever its bytes are: a wheel, a folder or an index."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from packaging.metadata import parse_email

from ingest.readers.reader import PackageFiles

Wanted = Callable[[str], bool]
"""Whether a reader wants the file at this path."""

Progress = Callable[[int, int], None]
"""Told how much is done, and of what total."""


def no_progress(done: int, total: int) -> None:
    pass


def is_compiled(path: str) -> bool:
    """Of such a file only the name matters, so its bytes are never read."""
    return path.endswith((".so", ".pyd"))


class Identity(NamedTuple):
    project: str | None = None
    release: str | None = None

    def or_else(self, other: "Identity") -> "Identity":
        return Identity(self.project or other.project, self.release or other.release)


def identity_in(metadata: bytes) -> Identity:
    """What a METADATA or PKG-INFO file says."""
    fields, _ = parse_email(metadata)
    return Identity(fields.get("name", "").strip(), fields.get("version", "").strip())


class Contents(NamedTuple):
    files: PackageFiles
    warnings: tuple[str, ...] = ()
    verified_sha256: str | None = None
    """The digest of the whole package, where all of its bytes were seen."""


@dataclass(frozen=True)
class Package:
    """All but `load` is known without a download, which is enough to see if it is recorded."""

    project: str
    release: str
    name: str
    sha256: str | None
    load: Callable[[Wanted, Progress], Contents]
    tags: str | None = None
    released_at: datetime | None = None
