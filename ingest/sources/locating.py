"""From a SOURCE on the command line to the packages or the document that it names."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from catalog.model.errors import BadInput
from catalog.model.text import printable
from ingest.sources import limits
from ingest.sources.folder import local_folder
from ingest.sources.package import Identity, Package, Wanted
from ingest.sources.wheel import ZIP_MAGIC, local_wheel

if TYPE_CHECKING:
    from ingest.sources.index import Index

INDEX_PREFIX = "pypi:"
STANDARD_INPUT = "-"

_COMPRESSED_MAGIC = b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9"


class LooseFile(NamedTuple):
    """Not a package: one of the formats that a single file holds."""

    name: str
    data: bytes


def shown(argument: str) -> str:
    """A source as it may appear in a message."""
    if "://" in argument:
        return "a URL"
    return "standard input" if argument == STANDARD_INPUT else argument


class Locator(ExitStack):
    """Its packages can be loaded until it is closed."""

    def __init__(self, index_url: str | None, offline: bool, warn: Callable[[str], None]) -> None:
        super().__init__()
        self.offline = offline
        self._index_url = index_url
        self._warn = warn

    @cached_property
    def index(self) -> "Index":
        # The HTTP client takes half a second to import, which a local source should not pay.
        from ingest.sources.index import Index

        index = Index(self._index_url)
        self.callback(index.close)
        return index

    def locate(
        self, argument: str, readable: Wanted, fallback: Identity
    ) -> Sequence[Package | LooseFile]:
        if "://" in argument:
            raise BadInput(
                "a URL is not a source: download the file, or use pypi:NAME with --index-url"
            )
        if argument.startswith(INDEX_PREFIX):
            requirement = _requirement(argument)
            if self.offline:
                raise BadInput(f"{argument} needs the index, which --offline rules out")
            return self.index.packages(requirement, self._warn)
        if argument == STANDARD_INPUT:
            return [self._stream(sys.stdin.buffer, shown(argument))]
        path = Path(argument)
        if not os.path.exists(argument):
            hint = f"; for a project on the index, write {INDEX_PREFIX}{argument}"
            named_like_a_project = argument.split("=")[0].replace("-", "_").isidentifier()
            raise BadInput(
                f"{argument}: no such file or folder{hint if named_like_a_project else ''}"
            )
        if path.is_dir():
            return [local_folder(path, readable, fallback)]
        if path.is_file():
            return [_file(path, printable(path.name))]
        with path.open("rb") as pipe:
            return [self._stream(pipe, printable(argument))]

    def _stream(self, stream: IO[bytes], name: str) -> Package | LooseFile:
        """Copied to a file first, since a zip archive is read from its end."""
        path = Path(tempfile.mkdtemp(prefix="opcat-"), "source")
        self.callback(shutil.rmtree, path.parent, ignore_errors=True)
        with path.open("wb") as copy:
            chunk = stream.read(limits.MIB)
            limit = limits.WHEEL_BYTES if chunk.startswith(ZIP_MAGIC) else limits.FILE_BYTES
            while chunk:
                copy.write(chunk)
                limits.check_size(name, copy.tell(), limit)
                chunk = stream.read(limits.MIB)
        return _file(path, name)


def _file(path: Path, name: str) -> Package | LooseFile:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(ZIP_MAGIC):
        return local_wheel(path, name)
    if start.startswith(_COMPRESSED_MAGIC):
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
