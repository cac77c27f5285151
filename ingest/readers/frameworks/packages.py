"""Reading a Python package with what is known of its framework."""

import pickle
from collections.abc import Callable
from typing import cast

from catalog.model.ops.definition import Entry
from catalog.model.releases.coverage import Coverage
from catalog.runtime.workers import Workers
from ingest.readers import python
from ingest.readers.frameworks.pytorch.library import LibraryProfile
from ingest.readers.frameworks.registry import PROFILES
from ingest.readers.python import READER_VERSION, Summariser
from ingest.readers.python.parsing.summariser import Assembler, Pieces
from ingest.readers.python.profile import Profile
from ingest.readers.reader import PackageFiles, Reading

__all__ = ["READER_VERSION", "Summariser", "prefetch", "read_python", "start_reading"]

NO_OPERATORS = Reading({}, Coverage({}))
_IN_WORKER = Assembler()


def read_python(
    project: str,
    files: PackageFiles,
    summariser: Summariser,
    progress: Callable[[int, int], None] | None = None,
    operators: Reading = NO_OPERATORS,
    profile: type[LibraryProfile] = LibraryProfile,
) -> Reading:
    """`operators` is what the package's schema files declare. `profile` is for no framework."""
    chosen = _profile_of(project, files, operators, profile)
    return python.read_python(project, files, summariser, progress, chosen)


def start_reading(
    project: str, files: PackageFiles, summariser: Summariser, operators: Reading, linkers: Workers
) -> Callable[[], Reading]:
    """Once the files are parsed, leave the rest to a worker. Return what waits for it."""
    pieces = summariser.pieces(files, _profile_of(project, files, NO_OPERATORS).note_taker())
    call = linkers.submit(_link, project, files, pieces, operators)

    def wait() -> Reading:
        reading, paths, definitions, public = pickle.loads(call.result())
        entries = dict(zip(paths, map(Entry, definitions, public), strict=True))
        return cast(Reading, reading)._replace(entries=entries)

    return wait


def _link(project: str, files: PackageFiles, pieces: Pieces, operators: Reading) -> bytes:
    """The reading is far smaller while it waits pickled. Columns pickle faster than entries."""
    summaries = _IN_WORKER.summaries(pieces)
    reading = python.link(project, files, summaries, _profile_of(project, files, operators))
    entries = reading.entries.values()
    definitions, public = [e.definition for e in entries], [e.public for e in entries]
    return pickle.dumps((reading._replace(entries={}), list(reading.entries), definitions, public))


def prefetch(project: str, files: PackageFiles, summariser: Summariser) -> None:
    summariser.prefetch(files, _profile_of(project, files, NO_OPERATORS).note_taker())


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
