"""Reading a Python package with what is known of its framework."""

from collections.abc import Callable

from catalog.model.releases.coverage import Coverage
from ingest.readers import python
from ingest.readers.frameworks.pytorch.library import LibraryProfile
from ingest.readers.frameworks.registry import PROFILES
from ingest.readers.python import READER_VERSION, Summariser
from ingest.readers.python.profile import Profile
from ingest.readers.reader import PackageFiles, Reading

__all__ = ["READER_VERSION", "Summariser", "prefetch", "read_python"]

_NO_OPERATORS = Reading({}, Coverage({}))


def read_python(
    project: str,
    files: PackageFiles,
    summariser: Summariser,
    progress: Callable[[int, int], None] | None = None,
    operators: Reading = _NO_OPERATORS,
    profile: type[LibraryProfile] = LibraryProfile,
) -> Reading:
    """`operators` is what the package's schema files declare. `profile` is for no framework."""
    chosen = _profile_of(project, files, operators, profile)
    return python.read_python(project, files, summariser, progress, chosen)


def prefetch(project: str, files: PackageFiles, summariser: Summariser) -> None:
    summariser.prefetch(files, _profile_of(project, files, _NO_OPERATORS).note_taker())


def _profile_of(
    project: str,
    files: PackageFiles,
    operators: Reading,
    other: type[LibraryProfile] = LibraryProfile,
) -> Profile:
    """A framework is also published under other names, such as `mindspore-dev`."""
    held = (name for name in PROFILES if f"{name}/version.py" in files)
    profile = PROFILES.get(project.replace("-", "_")) or PROFILES.get(next(held, ""))
    return (profile or other)(files, operators)
