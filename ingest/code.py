"""The Python of a wheel, an sdist or a `pypi:` pin, for `opcat check`."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.check.declarations import Line
from catalog.model.errors import BadInput
from catalog.model.releases.versions import VersionKey, pep440, version_key
from ingest.readers.tree import Workspace, no_progress
from ingest.sources.archives.sdist import Sdist
from ingest.sources.locating import Locator, shown
from ingest.sources.metadata import Metadata
from ingest.sources.package import OpenPackage, Package
from ingest.sources.packaging import requirements
from ingest.sources.packaging.files import Packaging
from ingest.trees import tree_of, wanted_files


class Code(NamedTuple):
    name: str
    project: str
    release: str
    files: dict[str, bytes]
    """The `.py` files, by their path in a wheel."""
    requires: tuple[str, ...] | None
    notes: tuple[str, ...] = ()
    declared: Sequence[Line] = ()
    """Its requirements, from a wheel's metadata or an sdist's packaging files."""


def read_code(argument: str, index_url: str | None = None) -> Code:
    """Of several releases, the newest."""
    with Locator(index_url, offline=False) as locator:
        found = locator.locate(argument, wanted_files, Metadata())
        packages = [each for each in found if isinstance(each, Package)]
        if not packages:
            raise BadInput(f"{shown(argument)} is neither a wheel nor an sdist")
        package = max(packages, key=_preference)
        with package.open(no_progress) as contents:
            tree = tree_of(package.project, contents.files, contents.layout, Workspace())
            files = dict(tree.read_installed(lambda path: path.endswith(".py")))
            declared = _declared(package.name, contents)
        notes = tuple(locator.take_notes()) if len(packages) == 1 else ()
    requires = contents.layout.requires
    return Code(package.name, package.project, package.release, files, requires, notes, declared)


def _declared(name: str, contents: OpenPackage) -> list[Line]:
    if isinstance(contents.files, Sdist):
        packaging = Packaging.of(
            contents.files, lambda path: name if path == "PKG-INFO" else f"{name}/{path}"
        )
        return requirements.declared(packaging)
    return [Line(each, name) for each in contents.layout.requires or ()]


def _preference(package: Package) -> tuple[bool, VersionKey]:
    """As pip would choose: a pre-release only when there is nothing else."""
    version = pep440(package.release)
    return not (version and version.is_prerelease), version_key(package.release)
