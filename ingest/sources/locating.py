"""From a SOURCE on the command line to the packages or the document that it names."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.model.errors import BadInput
from catalog.model.text import printable
from ingest.sources import limits
from ingest.sources.archives.opening import START_BYTES, is_archive, local_archive
from ingest.sources.folder import local_folder
from ingest.sources.git import git_packages
from ingest.sources.git.address import GIT_PREFIX, address_in
from ingest.sources.metadata import Metadata
from ingest.sources.package import Package, Wanted

if TYPE_CHECKING:
    from ingest.sources.index import Index

INDEX_PREFIX = "pypi:"
STANDARD_INPUT = "-"

_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"


class LooseFile(NamedTuple):
    """Not a package: one of the formats that a single file holds."""

    name: str
    data: bytes


def shown(argument: str) -> str:
    """A source as it may appear in a message."""
    if argument.startswith(GIT_PREFIX):
        with suppress(BadInput):
            return address_in(argument).shown
        return "a git source"
    if "://" in argument:
        return "a URL"
    return "standard input" if argument == STANDARD_INPUT else argument


def lists_releases(argument: str) -> bool:
    """Whether it stands for any number of releases, each with a name of its own."""
    if argument.startswith(GIT_PREFIX):
        return address_in(argument).ref is None
    return argument.startswith(INDEX_PREFIX)


class Locator(ExitStack):
    """Its packages can be opened until it is closed."""

    def __init__(self, index_url: str | None, offline: bool, sdist: bool = False) -> None:
        super().__init__()
        self.offline = offline
        self._index_url = index_url
        self._sdist = sdist
        self._notes: list[str] = []

    def note(self, line: str) -> None:
        self._notes.append(line)

    def take_notes(self) -> list[str]:
        """What the user should know of how the sources were found, since the last call."""
        notes, self._notes = self._notes, []
        return notes

    @cached_property
    def index(self) -> "Index":
        # The HTTP client takes half a second to import, which a local source should not pay.
        from ingest.sources.index import Index

        index = Index(self._index_url)
        self.callback(index.close)
        return index

    def locate(
        self, argument: str, wanted: Wanted, fallback: Metadata
    ) -> Sequence[Package | LooseFile]:
        if argument.startswith(GIT_PREFIX):
            return git_packages(address_in(argument), fallback, self, self.note)
        if "://" in argument:
            raise BadInput(
                "a URL is not a source: write git:URL for a repository, download the file, "
                "or use pypi:NAME with --index-url"
            )
        if argument.startswith(INDEX_PREFIX):
            requirement = _requirement(argument)
            if self.offline:
                raise BadInput(f"{argument} needs the index, which --offline rules out")
            return self.index.packages(requirement, self.note, self._sdist)
        if argument == STANDARD_INPUT:
            return [self._stream(sys.stdin.buffer, shown(argument), fallback)]
        path = Path(argument)
        if not os.path.exists(argument):
            hint = f"; for a project on the index, write {INDEX_PREFIX}{argument}"
            named_like_a_project = argument.split("=")[0].replace("-", "_").isidentifier()
            raise BadInput(
                f"{argument}: no such file or folder{hint if named_like_a_project else ''}"
            )
        if path.is_dir():
            return [local_folder(path, wanted, fallback)]
        if path.is_file():
            return [_file(path, printable(path.name), fallback)]
        with path.open("rb") as pipe:
            return [self._stream(pipe, printable(argument), fallback)]

    def _stream(self, stream: IO[bytes], name: str, fallback: Metadata) -> Package | LooseFile:
        """Copied to a file first, since a zip archive is read from its end."""
        path = Path(tempfile.mkdtemp(prefix="opcat-"), "source")
        self.callback(shutil.rmtree, path.parent, ignore_errors=True)
        with path.open("wb") as copy:
            chunk = stream.read(limits.MIB)
            limit = limits.ARCHIVE_BYTES if is_archive(chunk) else limits.FILE_BYTES
            while chunk:
                copy.write(chunk)
                limits.check_size(name, copy.tell(), limit)
                chunk = stream.read(limits.MIB)
        return _file(path, name, fallback)


def _file(path: Path, name: str, fallback: Metadata) -> Package | LooseFile:
    with path.open("rb") as file:
        start = file.read(START_BYTES)
    if is_archive(start):
        return local_archive(path, name, fallback)
    if start.startswith(_ZSTANDARD_MAGIC):
        raise BadInput(f"{name} is compressed; unpack it and give the file or folder inside")
    if name.endswith(".whl") and path.stat().st_size > limits.FILE_BYTES:
        raise BadInput(f"{name} is not a wheel: it is not a zip archive")
    limits.check_size(name, path.stat().st_size, limits.FILE_BYTES)
    return LooseFile(name, path.read_bytes())


def _requirement(argument: str) -> Requirement:
    try:
        requirement = Requirement(argument.removeprefix(INDEX_PREFIX))
        if not requirement.url:
            return requirement
    except InvalidRequirement:
        pass
    raise BadInput(
        f"{argument} is not a requirement; write pypi:NAME, pypi:NAME==1.2 or 'pypi:NAME>=1.2'"
    )
