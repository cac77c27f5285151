"""What an installed package offers, read as an ingest reads it, behind a view with no store."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import msgspec

from catalog.compat.compatibility import Compatibility
from catalog.compat.operators import Operators
from catalog.model.errors import BadInput
from catalog.model.log.encoding import decode_definition, encode
from catalog.model.log.inventory import Inventory, Project, Release
from catalog.model.ops.definition import Entry
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.presence import Contents, State, look_up
from catalog.model.releases.versions import project_name
from catalog.query.loading.loader import ReleasePath
from catalog.query.view import View
from ingest.readers.frameworks.packages import read_python
from ingest.readers.frameworks.pytorch.library import LibraryProfile
from ingest.readers.python.linking.importing import Program
from ingest.readers.python.parsing.summariser import Summariser

_STAR_IMPORTED = re.compile(rb"(?m)^[ \t]*from [\w.]*?(\w+) import \*")
_C_STRING = re.compile(rb"(\w+)\0")
_LONGEST_NAME = 60


class StoredPackage(msgspec.Struct, frozen=True, gc=False):
    """Its definitions are decoded only when they are looked up."""

    paths: dict[str, tuple[int, bool]] = {}
    definitions: list[str] = []
    rules: dict[str, bool] = {}
    fault: str | None = None


def read_package(job: tuple[str, Mapping[str, str | None]]) -> bytes:
    """Return a StoredPackage of a top-level package, from the places of its files.

    What a file with no place defines is unknown.
    """
    package, places = job
    files = {path: _contents(path, place) for path, place in places.items()}
    starred = {name.decode() for data in files.values() for name in _starred(data)}
    for path, place in places.items():
        if place and path.endswith((".so", ".pyd")) and Path(path).name.split(".")[0] in starred:
            files[path] = Path(place).read_bytes()
    try:
        reading = read_python(package, files, Summariser(workers=0), profile=_InstalledProfile)
    except BadInput as error:
        return msgspec.msgpack.encode(StoredPackage(fault=str(error)))
    definitions = {id(each.definition): each.definition for each in reading.entries.values()}
    numbers = {key: number for number, key in enumerate(definitions)}
    paths = {path: (numbers[id(e.definition)], e.public) for path, e in reading.entries.items()}
    bodies = list(map(encode, definitions.values()))
    return msgspec.msgpack.encode(StoredPackage(paths, bodies, dict(reading.coverage.rules)))


def _contents(path: str, place: str | None) -> bytes:
    if not path.endswith((".py", ".pyi")):
        return b""
    # The reader takes a NUL for a file that cannot be parsed.
    return Path(place).read_bytes() if place else b"\0"


def _starred(source: bytes) -> list[bytes]:
    return _STAR_IMPORTED.findall(source) if b"import *" in source else []


class _InstalledProfile(LibraryProfile):
    def complete(self, program: Program) -> None:
        """Bound what `import *` takes from a Cython module by the strings in its binary."""
        super().complete(program)
        for module in program.modules.values():
            binary = self.files.get(module.files.compiled or "", b"")
            # Newer builds compress their strings, and one that itself imports `*` may have more.
            is_plain = b"\0cython_runtime\0" in binary and b"\0__test__\0" in binary
            if is_plain and b"from-import-*" not in binary and not module.files.source:
                # A linker may keep one string as the end of another.
                words = {each[-_LONGEST_NAME:].decode() for each in _C_STRING.findall(binary)}
                ends = {word[start:] for word in words for start in range(len(word))}
                module.possible |= set(filter(str.isidentifier, ends))
                module.open, module.measured = False, True


class PackageContents:
    def __init__(self, stored: StoredPackage) -> None:
        self._stored, self.coverage = stored, Coverage(stored.rules)

    def entry(self, path: str) -> Entry | None:
        found = self._stored.paths.get(path)
        return (
            Entry(decode_definition(self._stored.definitions[found[0]]), found[1])
            if found
            else None
        )


class InstalledView(View):
    """Answers only for states. Each top-level package is a project with one release."""

    def __init__(
        self,
        versions: Mapping[str, str] = {},
        contents: Callable[[str], Contents] | None = None,
    ) -> None:
        self.inventory = Inventory((), 0)
        self.releases: dict[str, Release] = {}
        self._packages: dict[Release, str] = {}
        self._contents = contents
        self._found: dict[ReleasePath, State] = {}
        for package, version in versions.items():
            release = self.releases[package] = Release(project_name(package))
            release.version, self._packages[release] = version, package
            self.inventory.projects[release.project] = Project(release.project, [release])

    def expect_states(self, places: Iterable[ReleasePath]) -> None:
        pass

    def state(self, release: Release, path: str) -> State:
        assert self._contents
        if (release, path) not in self._found:
            self._found[release, path] = look_up(self._contents(self._packages[release]), path)
        return self._found[release, path]

    def is_known_name(self, name: str) -> bool:
        """Another release may have it, so a probe for it is a guard."""
        return True

    def owners(self, path: str) -> list[Project]:
        """None, so a base in another package leaves its members unknown."""
        return []

    def compatibility(self, package: str, installed: Collection[str]) -> Compatibility:
        release = self.releases[package]
        project = Project(release.project, [release])
        compat = Compatibility(self, project, [package, *installed])
        compat.operators = _NoOperators(self, project)
        return compat


class _NoOperators(Operators):
    """Schemas are not read here, so nothing is known of `torch.ops`."""

    def _overloads(self, packet: str) -> list[str]:
        return []
