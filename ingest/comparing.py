"""Any two sources as two releases of one project, in a catalog that is thrown away."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import COMING_AND_GOING, ChangeKind
from catalog.model.errors import BadInput
from catalog.model.ops.paths import module_key, parent
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import release_name, version_key
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.reports.annotations import FileLine
from catalog.store.db.opening import open_database
from catalog.store.write.recording import Author, Recorder
from ingest.pipeline import Pipeline
from ingest.plan import Failures, Options, Plan
from ingest.progress import Display
from ingest.readers import formats
from ingest.readers.lines import Lines
from ingest.readers.tree import Workspace, no_progress
from ingest.sources.locating import STANDARD_INPUT, Locator, LooseFile, shown
from ingest.sources.metadata import Metadata
from ingest.sources.package import Package
from ingest.trees import wanted_files

_UNNAMED = "unnamed"


class Side(NamedTuple):
    source: Package | LooseFile
    snapshot: Snapshot


def read_sides(old: str, new: str, options: Options, locator: Locator) -> tuple[Side, Side]:
    if old == new == STANDARD_INPUT:
        raise BadInput("standard input can be read only once")
    failures, sources, sides = Failures(), [], []
    for argument in (old, new):
        with failures.of(shown(argument)):
            sources.append(_only_source(argument, options, locator))
    failures.raise_any()
    packages = [each for each in sources if isinstance(each, Package)]
    with Workspace() as workspace:
        pipeline = Pipeline(Plan(packages, []), options, locator, workspace, Display())
        reads = pipeline.read_packages(packages)
        for source in sources:
            if isinstance(source, LooseFile):
                unnamed = replace(pipeline, options=replace(options, release=_UNNAMED))
                sides.append(Side(source, unnamed.read_file(source)[0]))
            else:
                _, read = next(reads)
                sides.append(Side(source, read()))
    return _labelled(*sides)


def _only_source(argument: str, options: Options, locator: Locator) -> Package | LooseFile:
    found = locator.locate(argument, wanted_files, Metadata(options.project, _UNNAMED))
    if len(found) > 1:
        held = [each.release for each in found if isinstance(each, Package)]
        raise BadInput(
            f"{shown(argument)} holds {len(held)} releases, from {held[0]} to {held[-1]}; "
            "name one, as in pypi:NAME==VERSION or git:REPO#REF"
        )
    (source,) = found
    if isinstance(source, Package):
        return replace(source, project=options.project or source.project)
    if formats.holds_diff(source.name, source.data):
        raise BadInput(f"{source.name} is itself a diff; record it with `opcat ingest`")
    return source


def _labelled(old: Side, new: Side) -> tuple[Side, Side]:
    """A checkout usually has no version, or still that of the last release."""
    releases = [side.snapshot.release for side in (old, new)]
    clash = version_key(releases[0]) == version_key(releases[1])
    labels = [
        release_name(side.source.name[:200]) if clash or release == _UNNAMED else release
        for side, release in zip((old, new), releases, strict=True)
    ]
    if version_key(labels[0]) == version_key(labels[1]):
        labels = [f"{labels[0]} (old)", f"{labels[1]} (new)"]

    def renamed(side: Side, label: str) -> Side:
        snapshot = replace(side.snapshot, project=new.snapshot.project, release=label)
        return Side(side.source, replace(snapshot, released_at=None))

    return renamed(old, labels[0]), renamed(new, labels[1])


def refuse_unread_changes(old: Snapshot, new: Snapshot) -> None:
    """A file that differs and cannot be parsed may hide any change, so no gate may pass it."""
    if files := sorted({path for path, _ in old.unparsed.items() ^ new.unparsed.items()}):
        raise BadInput(
            f"cannot tell what changed in {', '.join(files)}, which could not be parsed; "
            "mend the file, or run opcat on a newer Python"
        )


@contextmanager
def viewed(old: Side, new: Side) -> Iterator[View]:
    """So the changes are found by the very code that answers for a catalog."""
    with (
        tempfile.TemporaryDirectory(prefix="opcat-", ignore_cleanup_errors=True) as folder,
        open_database(f"sqlite:///{Path(folder, 'catalog.db')}") as database,
    ):
        Recorder(database, Author("diff", None)).record([old.snapshot, new.snapshot])
        with Catalog(database).session() as session:
            yield session.view()


def places_of(changes: Sequence[Change], old: Side, new: Side) -> list[FileLine]:
    """What is gone is placed where it was."""
    places = {}
    for side in (old, new):
        defined = {
            index: _defined(change, side.snapshot)
            for index, change in enumerate(changes)
            if (change.kind is ChangeKind.OP_REMOVED) == (side is old)
        }
        files = _files(side.source, {file for file, _ in defined.values() if file})
        for index, (file, path) in defined.items():
            if file in files:
                shown_as, lines = files[file]
                places[index] = FileLine(shown_as, lines.of(path, changes[index].difference.role))
    return [places.get(index, FileLine()) for index in range(len(changes))]


def _defined(change: Change, snapshot: Snapshot) -> tuple[str | None, str]:
    """The file that makes the change, and the path to look for in it."""
    module = snapshot.entry(module_key(parent(change.path)))
    if module and change.elsewhere and change.kind in COMING_AND_GOING:
        return module.definition.file, change.path
    owner = snapshot.entry(change.difference.owner or "")
    definition = owner.definition if owner else change.definition
    return definition.file, definition.defined_at


def _files(source: Package | LooseFile, files: set[str]) -> dict[str, tuple[str, Lines]]:
    if not files or isinstance(source, LooseFile):
        return {}
    with source.open(no_progress) as contents:
        places = {file: contents.layout.installed.get(file, file) for file in files}
        held = {each for each in places.values() if each in contents.files.paths}
        data = contents.files.read(held)
        return {
            file: (contents.in_repository(place), Lines(file, data[place]))
            for file, place in places.items()
            if place in data
        }
