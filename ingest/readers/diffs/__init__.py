"""Diffs between two releases: applied to a build where there is one, else read from the hunks."""

from collections.abc import Iterator, Mapping, Sequence

from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import project_name, release_name, version_key
from catalog.model.text import counted, printable
from ingest.readers.diffs.from_files import read_files
from ingest.readers.diffs.from_hunks import read_hunks
from ingest.readers.diffs.headings import without_doubtful_headings
from ingest.readers.diffs.parsing import NEW, OLD, SIDES, Diff, FileDiff, is_diff, other, parse_diff
from ingest.readers.diffs.patching import check_agreement, patch
from ingest.readers.diffs.paths import in_repository, in_wheel, is_python
from ingest.readers.documents.text import refusal, source_of
from ingest.readers.frameworks import packages as python
from ingest.readers.frameworks.pytorch import operators as schemas
from ingest.readers.reader import Document, PackageFiles, Reader, Request

READER_VERSION = 2 + python.READER_VERSION + schemas.READER_VERSION
_NAMED_IN_WARNING = 5
_DOUBTFUL = (
    "The methods in {} were not read: the class after @@ may be a nested one that has ended. "
    "Ingest the commits themselves, with git:REPO#REF."
)


def _read(document: Document, request: Request) -> list[Snapshot]:
    diff = parse_diff(document)
    project, releases = _identify(document, diff, request)
    builds = dict(_find_builds(diff, request, project, releases))
    files, warnings = _readable_files(document, diff, project, builds)
    with python.Summariser() as summariser:
        if builds:
            sides = _both_sides(document, files, builds, project, releases)
            readings = read_files(project, files, sides, builds.keys(), summariser)
        else:
            warnings.append("Neither build is at hand, so only what the hunks show was read.")
            if any(file.by_git for file in files):
                files, doubtful = without_doubtful_headings(files)
                warnings += [_DOUBTFUL.format(counted(doubtful, "hunk"))] if doubtful else []
            readings = read_hunks(project, files, summariser)
    return [
        Snapshot(
            project,
            releases[side],
            source_of(
                document,
                # A name of its own, so that the diff is read again once a build is at hand.
                READER.name if builds else "diff-hunks",
                READER_VERSION,
                (*warnings, *readings[side].warnings),
                diff.builds[side].tags if diff.builds else None,
            ),
            readings[side].entries,
            readings[side].coverage,
        )
        for side in SIDES
    ]


def _identify(document: Document, diff: Diff, request: Request) -> tuple[str, dict[str, str]]:
    named = {side: build.release for side, build in diff.builds.items()}
    # --release may name either side: that is how `opcat snapshot` picks one.
    release = named[NEW] if named else request.release
    base = named[OLD] if named else request.base
    project = request.project or diff.project
    if not (project and base and release):
        flags = {"--project NAME": project, "--base OLD": base, "--release NEW": release}
        missing = " ".join(flag for flag, value in flags.items() if not value)
        raise BadInput(f"{document.name} does not say which releases it compares. Add {missing}.")
    stated = {version_key(base), version_key(release)}
    if len(stated) == 1:
        raise BadInput(f"{document.name} would compare release {release} with itself.")
    for flag, given in (("--base", request.base), ("--release", request.release)):
        if given and version_key(given) not in stated:
            raise BadInput(
                f"{document.name} compares {base} with {release}. Leave out {flag} {given}."
            )
    return project_name(project), {OLD: release_name(base), NEW: release_name(release)}


def _find_builds(
    diff: Diff, request: Request, project: str, releases: Mapping[str, str]
) -> Iterator[tuple[str, PackageFiles]]:
    if request.find_build is None:
        return
    for side in SIDES:
        tags = diff.builds[side].tags if diff.builds else None
        if files := request.find_build(project_name(diff.project or project), releases[side], tags):
            yield side, files


def _readable_files(
    document: Document, diff: Diff, project: str, builds: Mapping[str, PackageFiles]
) -> tuple[list[FileDiff], list[str]]:
    """Under their paths in a wheel, with a warning about the others."""
    packages = {
        path.partition("/")[0].partition(".")[0] for files in builds.values() for path in files
    }
    readable: list[FileDiff] = []
    skipped: list[str] = []
    places = [file.paths for file in diff.files] if diff.builds else in_repository(diff.files)
    for file, given in zip(diff.files, places, strict=True):
        paths = {
            side: path if diff.builds else in_wheel(path, project, packages)
            for side, path in given.items()
        }
        kept = {
            side: path for side, path in paths.items() if path and _can_read(path, bool(builds))
        }
        if not kept or len(kept) < len(paths):
            skipped.append(given.get(NEW) or given.get(OLD) or f"the file on line {file.line}")
            continue
        readable.append(file._replace(paths=kept))
    if not readable:
        raise BadInput(
            f"{document.name} shows no Python source of {project}, only {_some(skipped)}. "
            "Ingest a file of another format whole, once for each release."
        )
    note = f"These files of the diff were not read: {_some(skipped)}."
    return list(_each_once(document, readable)), [*diff.warnings, *([note] if skipped else [])]


def _each_once(document: Document, files: Sequence[FileDiff]) -> Iterator[FileDiff]:
    """`diff -N` names a file that moved, say into `src/`, on both sides of both its places."""
    filled = {place for file in files for place in file.paths.items() if not file.lacks(place[0])}
    seen: set[tuple[str, str]] = set()
    for file in files:
        paths = {
            side: path
            for side, path in file.paths.items()
            if not (file.lacks(side) and (side, path) in filled)
        }
        if twice := seen.intersection(paths.items()):
            cause = f"{min(twice)[1]} is shown twice. Make one diff of the whole range"
            raise refusal(document.name, file.line, cause)
        seen.update(paths.items())
        yield file._replace(paths=paths)


def needs(path: str) -> bool:
    """Compiled modules too: their names tell how the others resolve."""
    return _can_read(path, whole=True) or path.endswith((".so", ".pyd"))


def _can_read(path: str, whole: bool) -> bool:
    """Hunks cannot tell whether a stub describes compiled code or yields to a `.py` file."""
    return (is_python(path) or schemas.is_schema_file(path)) if whole else path.endswith(".py")


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMED_IN_WARNING
    rest = f" and {counted(more, 'more file')}" if more > 0 else ""
    return printable(", ".join(names[:_NAMED_IN_WARNING])) + rest


def _both_sides(
    document: Document,
    files: Sequence[FileDiff],
    builds: Mapping[str, PackageFiles],
    project: str,
    releases: Mapping[str, str],
) -> dict[str, PackageFiles]:
    labels = {side: f"{project} {releases[side]}" for side in SIDES}
    side = next(iter(builds))
    far = other(side)
    patched = patch(document.name, files, builds[side], side, labels[side])
    if far in builds:
        check_agreement(document.name, files, patched, builds[far], labels[far])
    return {far: patched, **builds}


READER = Reader("diff", is_diff, _read)
