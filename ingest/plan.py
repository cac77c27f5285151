"""What a command line asks to have read, and in which order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from catalog.model.errors import BadInput
from catalog.model.releases.versions import version_key
from catalog.reports.wording import ingests
from ingest.sources.locating import STANDARD_INPUT, Locator, LooseFile, lists_releases, shown
from ingest.sources.metadata import Metadata
from ingest.sources.package import Package
from ingest.trees import wanted_files


@dataclass(frozen=True)
class Options:
    project: str | None = None
    release: str | None = None
    base: str | None = None
    format: str | None = None
    schemas_only: bool = False
    part: str | None = None


@dataclass
class Failures:
    """One source failing does not lose the others: its error waits here for the end."""

    messages: list[str] = field(default_factory=list)

    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self._add(name, str(error))
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            self._add(name, f"{place}{error.strerror or error}")

    def _add(self, name: str, message: str) -> None:
        self.messages.append(message if name in message else f"{name}: {message}")

    def raise_any(self) -> None:
        if len(self.messages) > 1:
            lines = [f"{len(self.messages)} sources were not read:", *self.messages]
            raise BadInput("\n  ".join(lines))
        if self.messages:
            raise BadInput(self.messages[0])


@dataclass(frozen=True)
class Plan:
    packages: Sequence[Package]
    """Oldest first, so that each can be stored as its difference from the one before."""
    files: Sequence[LooseFile]


def make_plan(
    arguments: Sequence[str], options: Options, locator: Locator, failures: Failures
) -> Plan:
    if arguments.count(STANDARD_INPUT) > 1:
        raise BadInput("standard input can be read only once")
    # A folder beside a diff is the side that the diff applies to.
    fallback = Metadata(options.project, options.base or options.release)
    found: list[Package | LooseFile] = []
    for argument in arguments:
        with failures.of(shown(argument)):
            found += locator.locate(argument, wanted_files, fallback)
    files = [each for each in found if isinstance(each, LooseFile)]
    packages = _in_order([each for each in found if isinstance(each, Package)])
    if files:
        return Plan(packages, files)
    if options.project or options.release or options.base or options.format:
        failures.raise_any()  # The flag may have been meant for the source that failed.
    if options.base or options.format:
        flag = "--base" if options.base else "--format"
        raise BadInput(f"{flag} does not apply to wheels, sdists, folders, commits or the index")
    if options.release and any(map(lists_releases, arguments)):
        packages = _picked(packages, options.release)
    return Plan(_relabelled(packages, options, locator), files)


def _in_order(packages: list[Package]) -> list[Package]:
    builds = Counter((each.project, each.release) for each in packages)

    def identity(each: Package) -> tuple[str | None, ...]:
        alone = builds[each.project, each.release] == 1
        return each.project, each.release, None if alone else each.sha256() or each.name

    unique = {identity(each): each for each in packages}
    return sorted(unique.values(), key=lambda each: (each.project, version_key(each.release)))


def _picked(packages: list[Package], release: str) -> list[Package]:
    """What an index or the tags call a release is never overruled, so --release chooses one."""
    picked = [each for each in packages if version_key(each.release) == version_key(release)]
    if not picked:
        held = ", ".join(each.release for each in packages)
        raise BadInput(f"--release {release} is not among the releases given: {held}")
    return picked


def _relabelled(packages: list[Package], options: Options, locator: Locator) -> list[Package]:
    """With no other file to speak of, --project and --release overrule a package's metadata."""
    if options.release and len({version_key(each.release) for each in packages}) > 1:
        raise BadInput("--release names one release, but the sources hold several")
    if options.project and len({each.project for each in packages}) > 1:
        raise BadInput("--project names one project, but the sources hold several")
    relabelled = []
    for old in packages:
        project, release = options.project or old.project, options.release or old.release
        if (project, version_key(release)) != (old.project, version_key(old.release)):
            stated, given = (old.project, old.release), (project, release)
            locator.note(ingests.relabelled(old.name, stated, given))
        relabelled.append(replace(old, project=project, release=release))
    return relabelled
