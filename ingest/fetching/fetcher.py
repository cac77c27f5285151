"""Reading single releases from the index into the catalog, as a search asks for them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import is_normalized_name

from catalog.model.changes.contradiction import Contradiction
from catalog.model.errors import BadInput
from catalog.model.log.inventory import Project
from catalog.model.releases.listing import ListedRelease, release_key, united
from catalog.model.releases.versions import pep440, project_name
from catalog.model.text import printable
from catalog.query.catalog import Catalog
from catalog.query.view import View
from catalog.reports.wording import fetches
from catalog.reports.wording.contradictions import refusal
from catalog.store.write.recording import Author, Recorder, current_actor
from ingest.fetching.bisection import Goal, Verdict, next_release
from ingest.fetching.private import cache_folder, writable_catalog
from ingest.pipeline import Pipeline, rare_collections
from ingest.plan import Options, Plan
from ingest.progress import Display
from ingest.readers.reader import PackageFiles
from ingest.readers.tree import Workspace, no_progress
from ingest.sources.index import NoSuchProject
from ingest.sources.index.connection import TransferFailed
from ingest.sources.locating import Locator
from ingest.sources.package import Package, is_compiled
from ingest.trees import tree_of

Judge = Callable[[View], Mapping[str, Verdict]]
"""Gives the verdicts of a project's recorded releases. Those left out are unknown."""


class WrongDistribution(BadInput):
    """It does not hold the package for which it was taken."""


class Fetcher(ExitStack):
    """Its `view` is of the catalog that it writes to, which may be a private copy."""

    def __init__(self, index_url: str | None = None) -> None:
        super().__init__()
        with ExitStack() as opened:
            self._database = opened.enter_context(writable_catalog(self.tell))
            self._recorder = Recorder(self._database, Author(current_actor()))
            self.push(opened.pop_all())
        self._catalog = Catalog(self._database)
        self.enter_context(rare_collections())
        self._locator = self.enter_context(Locator(index_url, offline=False))
        workspace = self.enter_context(Workspace())
        self._pipeline = Pipeline(Plan([], []), Options(), self._locator, workspace, Display())

    @contextmanager
    def view(self) -> Iterator[View]:
        with self._catalog.session() as session:
            yield session.view()

    def tell(self, line: str) -> None:
        """Write a line of progress to standard error."""
        click.echo(printable(line), err=True)

    def releases(
        self, project: str, specifiers: Sequence[SpecifierSet] = (), python: str | None = None
    ) -> list[ListedRelease]:
        """Return those that pip would choose among for any of the specifiers, oldest first."""
        listed = self._locator.index.readable(project_name(project), python)
        admitted: set[str] = set()
        for specifier in specifiers or [SpecifierSet()]:
            pinned = any(e.operator.startswith("==") and "*" not in e.version for e in specifier)
            admitted.update(specifier.filter(e.version for e in listed if pinned or not e.yanked))
        return [each for each in listed if each.version in admitted]

    def newest(self, project: str) -> str:
        if not (releases := self.releases(project)):
            raise NoSuchProject(f"the index has no release of {project} with a wheel or an sdist")
        return releases[-1].version

    def find(self, project: str, version: str | None) -> ListedRelease | None:
        """Return the index's release of that version, though it is yanked or a pre-release."""
        listed = self._locator.index.readable(project_name(project)) if version else []
        return next(
            (e for e in listed if release_key(e.version) == release_key(version or "")), None
        )

    def at_date_of(self, project: str, caller: str, version: str) -> list[str]:
        """Return the release that was the newest when one of another project came out, if any."""
        found = self.find(caller, version)
        day = (found and found.day) or ""
        return [e.version for e in self.releases(project) if e.day and e.day <= day][-1:]

    def confirm(self, project: str, package: str) -> None:
        """Raise WrongDistribution unless the newest release, or the middle one, has the package."""
        try:
            newest, releases = self.newest(project), self.releases(project)
        except NoSuchProject as error:
            raise WrongDistribution(f"{error}. {fetches.OTHER_DISTRIBUTION}") from None
        for version in dict.fromkeys([newest, releases[len(releases) // 2].version]):
            with self._package(project, version).open(no_progress) as contents:
                tops = {path.split("/")[0].split(".")[0] for path in contents.layout.installed}
            if package in tops:
                return
        raise WrongDistribution(fetches.wrong_distribution(project, package))

    def read(self, project: str, version: str) -> None:
        """Record a release, unless the catalog has all of it."""
        if not _is_read(self._recorded(project), version):
            self.tell(fetches.reading(project, version))
            self._record(self._package(project, version))

    def file_id(self, project: str, version: str) -> str:
        """Return what tells the release's file from any other, without a download."""
        package = self._package(project, version)
        return f"{package.listing and package.listing.origin} {package.name} {package.sha256()}"

    def python_files(self, project: str, version: str) -> tuple[PackageFiles, tuple[str, ...]]:
        """Return a release's modules, the compiled ones empty, and its requirements."""
        with self._package(project, version).open(no_progress) as contents:
            tree = tree_of(project, contents.files, contents.layout, Workspace())
            sources = tree.read_installed(lambda path: path.endswith((".py", ".pyi")))
        compiled = dict.fromkeys(filter(is_compiled, contents.layout.installed), b"")
        return {**sources, **compiled}, contents.layout.requires or ()

    def bisect(
        self, project: str, judge: Judge, goal: Goal, among: Sequence[ListedRelease] | None = None
    ) -> dict[str, Verdict]:
        """Read releases until the goal's boundaries are exact. Return the verdicts, in order."""
        project = project_name(project)
        near = self.find(project, goal.near)
        releases = united(
            [*(self.releases(project) if among is None else among), *filter(None, [near])]
        )
        goal = goal._replace(near=near.version if near else None)
        tried: set[str] = set()
        while True:
            verdicts = self._verdicts(project, releases, judge, tried)
            if (version := next_release(releases, verdicts, goal)) is None:
                break
            tried.add(version)
            if not self._try(project, version, fetches.progress(len(verdicts) + 1, len(releases))):
                releases = [each for each in releases if each.version != version]
        if self._recorded(project):
            self._recorder.record_listing(project, self._locator.index.listing(project))
        if Verdict.WORKS not in verdicts.values() and len(verdicts) < len(releases):
            self.tell(fetches.none_works(project, len(verdicts), len(releases)))
        return verdicts

    def _verdicts(
        self, project: str, releases: Sequence[ListedRelease], judge: Judge, tried: set[str]
    ) -> dict[str, Verdict]:
        with self.view() as view:
            recorded = view.inventory.find(project)
            judged = judge(view) if recorded else {}
        known = {release_key(v): e for v, e in judged.items() if e is not Verdict.UNKNOWN}
        return {
            version: known.get(release_key(version), Verdict.UNKNOWN)
            for version in (each.version for each in releases)
            if release_key(version) in known or version in tried or _is_read(recorded, version)
        }

    def _try(self, project: str, version: str, progress: str) -> bool:
        """Record a release. False if it cannot be read, which is remembered between runs."""
        package = self._package(project, version)
        marker = self._marker(package)
        if marker.exists():
            return False
        self.tell(f"{fetches.reading(project, version)} {progress}")
        try:
            self._record(package)
        except (TransferFailed, _Contradicts):
            raise
        except BadInput as error:
            self.tell(fetches.passed_over(project, version, str(error)))
            marker.touch()
            return False
        return True

    def _marker(self, package: Package) -> Path:
        key = f"{self.file_id(package.project, package.release)} {self._pipeline.reader.version}"
        return cache_folder("unreadable") / hashlib.sha256(key.encode()).hexdigest()

    def _record(self, package: Package) -> None:
        display = self._pipeline.display
        for _, read in self._pipeline.read_packages([package]):
            snapshot = read()
            with display.shown(), display.bar(f"Recording {package.name}"):
                try:
                    self._recorder.record([snapshot])
                except Contradiction as found:
                    raise _Contradicts(refusal(found)) from None
        if package.listing:
            self._recorder.record_listing(package.project, package.listing)

    def _package(self, project: str, version: str) -> Package:
        if not (pep440(version) and is_normalized_name(project)):
            raise BadInput(f"{project}=={version} names no release that an index could have")
        return self._locator.index.packages(Requirement(f"{project}=={version}"), lambda _: None)[0]

    def _recorded(self, project: str) -> Project | None:
        with self.view() as view:
            return view.inventory.find(project)


class _Contradicts(BadInput):
    """The fault is not the release's alone, so it is not passed over."""


def _is_read(project: Project | None, version: str) -> bool:
    release = project and project.find(version)
    return bool(release and release.complete and not release.outdated)
