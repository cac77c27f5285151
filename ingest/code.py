"""The Python of a wheel, an sdist or a `pypi:` pin, for `opcat check`."""

from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.versions import VersionKey, pep440, version_key
from ingest.readers.tree import Workspace, no_progress
from ingest.sources.locating import Locator, shown
from ingest.sources.metadata import Metadata
from ingest.sources.package import Package
from ingest.trees import tree_of, wanted_files


class Code(NamedTuple):
    name: str
    project: str
    release: str
    files: dict[str, bytes]
    """The `.py` files, by their path in a wheel."""
    requires: tuple[str, ...] | None
    notes: tuple[str, ...] = ()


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
        notes = tuple(locator.take_notes()) if len(packages) == 1 else ()
    requires = contents.layout.requires
    return Code(package.name, package.project, package.release, files, requires, notes)


def _preference(package: Package) -> tuple[bool, VersionKey]:
    """As pip would choose: a pre-release only when there is nothing else."""
    version = pep440(package.release)
    return not (version and version.is_prerelease), version_key(package.release)
