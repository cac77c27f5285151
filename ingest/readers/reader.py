"""What every reader of a single file is given, and what it offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalog.model.ops.definition import Entry
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Pairings, Snapshot

PackageFiles = Mapping[str, bytes]
"""A package's files by their path in a wheel. Compiled extension modules are there, but empty."""


class Reading(NamedTuple):
    """The content of a snapshot, before it is known which release and source it belongs to."""

    entries: dict[str, Entry]
    coverage: Coverage
    warnings: tuple[str, ...] = ()
    parsed_with: str | None = None
    """The Python, such as `3.11`, that could not parse some file. A newer one may."""
    pairings: Pairings | None = None
    unparsed: tuple[str, ...] = ()
    """The files that it had to give up."""


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    """Decoded, without a byte-order mark, with `\\n` line ends."""
    sha256: str
    """Of the bytes as they were given."""


@dataclass(frozen=True)
class Request:
    """What the user said about a source, and what a reader may ask for."""

    project: str | None = None
    release: str | None = None
    base: str | None = None
    """The release on the old side of a diff."""
    find_build: Callable[[str, str, str | None], PackageFiles | None] | None = None
    """The files of (project, release, wheel tags), from the other sources or the index."""


class Reader(NamedTuple):
    name: str
    """As `--format` takes it."""
    recognises: Callable[[Document], bool]
    read: Callable[[Document, Request], Sequence[Snapshot]]
    only_for: str | None = None
    """The project that must be asked for, where another reader takes the same file by default."""
