"""The ops of one release, as one source shows them: what a reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from catalog.model.ops.definition import Entry
from catalog.model.releases.coverage import EVERYTHING, Coverage
from catalog.model.value import Value

Pairings = dict[str, dict[str, str]]
"""For each of a project's releases, the version of each other project that goes with it."""


class Source(Value, frozen=True, omit_defaults=False):
    name: str
    """A file's name, never a URL with credentials."""
    sha256: str | None
    reader: str
    reader_version: int
    """Raised whenever the reader would read the same bytes differently."""
    digest_verified: bool = True
    """False when the digest is the index's word and only parts of the file were read."""
    build: str | None = None
    """A wheel's tags, `cp311-cp311-win_amd64`. Different builds may differ without conflict."""
    warnings: tuple[str, ...] = ()
    commit: str | None = None
    part: str | None = None
    """For a release that comes in named parts. Such a source speaks only for its own."""
    parsed_with: str | None = None
    """The Python, such as `3.11`, that could not parse some file. A newer one may."""

    @property
    def platform(self) -> str | None:
        """The build's operating system: `linux`, `win`, `macosx` or `any`."""
        if self.build is None:
            return None
        tag = self.build.rpartition("-")[2]
        return "linux" if "linux" in tag else tag.partition("_")[0].removesuffix("32")


@dataclass(frozen=True)
class Snapshot:
    project: str
    release: str
    source: Source
    entries: Mapping[str, Entry]
    """By path, and a MODULE at `paths.module_key` for each Python module."""
    coverage: Coverage = EVERYTHING
    released_at: datetime | None = None
    """The earliest upload, with a time zone."""
    requires: tuple[str, ...] | None = None
    """What its metadata requires, as written there."""
    pairings: Pairings | None = None
    """Its makers' table, which tells of earlier releases too."""
    requires_python: str | None = None
    """Its `Requires-Python`. Empty if it takes any; None if that is not known."""
    unparsed: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The digest of each file that could not be parsed. It is not recorded."""

    def entry(self, path: str) -> Entry | None:
        return self.entries.get(path)
