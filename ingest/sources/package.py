"""One build of a release, wherever its bytes are: a wheel, a folder or an index."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from packaging.metadata import parse_email

from ingest.readers.reader import PackageFiles

_NAME = re.compile(r"\s*[\w.+!-]{1,200}\s*")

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

    @classmethod
    def stated(cls, project: object, release: object) -> "Identity":
        """Drops what cannot be a name, such as the `attr: demo.VERSION` that a build resolves."""

        def usable(value: object) -> str | None:
            return value.strip() if isinstance(value, str) and _NAME.fullmatch(value) else None

        return cls(usable(project), usable(release))

    def or_else(self, other: "Identity") -> "Identity":
        return Identity(self.project or other.project, self.release or other.release)


def identity_in(metadata: bytes) -> Identity:
    """What a METADATA or PKG-INFO file says."""
    fields, _ = parse_email(metadata)
    return Identity.stated(fields.get("name"), fields.get("version"))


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
    sha256: Callable[[], str | None]
    """A call, since hashing a local wheel takes about a second."""
    load: Callable[[Wanted, Progress], Contents]
    tags: str | None = None
    released_at: datetime | None = None
