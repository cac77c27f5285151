"""One build of a release, wherever its bytes are: an archive, a folder, a commit or an index."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from catalog.model.releases.listing import Listing
from ingest.readers.tree import Files, Progress


def is_compiled(path: str) -> bool:
    """Of such a file only the name matters, so its bytes are never read."""
    return path.endswith((".so", ".pyd"))


class Layout(NamedTuple):
    installed: Mapping[str, str]
    """What a wheel would hold: from the path there to the path in this tree."""
    certain: bool = True
    """False if nothing says that this is a Python project: its Python may be only scripts."""
    requires: tuple[str, ...] | None = None
    unbuilt: Collection[str] = ()
    """Modules that a build would compile, so that only its wheel shows them."""
    description: str = ""
    requires_python: str | None = None


class OpenPackage(NamedTuple):
    files: Files
    layout: Layout
    verified_sha256: Callable[[Mapping[str, bytes]], str | None]
    """Given the files that were read. None where only parts of an archive were seen."""
    warnings: Callable[[], Sequence[str]] = tuple
    """About the files that have been read so far."""
    elsewhere: Collection[str] = ()
    """Paths that lead out of the tree: submodules, and links to what it does not hold."""
    in_repository: Callable[[str], str] = str
    """A file's path from the root of the repository, of which the tree may be a subfolder."""


Wanted = Callable[[str, Files, Layout], Collection[str]]
"""The files that the readers want of a project's tree."""


@dataclass(frozen=True)
class Package:
    """All but `open` is known without a download, which is enough to see if it is recorded."""

    project: str
    release: str
    name: str
    sha256: Callable[[], str | None]
    """A call, since hashing a local wheel takes about a second."""
    open: Callable[[Progress], AbstractContextManager[OpenPackage]]
    tags: str | None = None
    released_at: datetime | None = None
    commit: str | None = None
    incidental: bool = False
    """It came with a list of releases, and may well hold nothing: an early tag, a placeholder."""
    listing: Listing | None = None
    """All the releases of the index or the repository that it came from."""
