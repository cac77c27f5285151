"""From packages and files to snapshots. The next packages are read while this one is in use."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import islice
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.model.releases.versions import project_name, version_key
from catalog.reports.wording import ingests
from catalog.runtime.collector import collector_paused
from catalog.runtime.workers import Workers, processors
from ingest.plan import Options, Plan
from ingest.progress import Display
from ingest.readers import formats
from ingest.readers.package import SCHEMAS_ONLY, WHOLE, PackageReader
from ingest.readers.reader import PackageFiles, Reading, Request
from ingest.readers.tree import Tree, Workspace
from ingest.sources.archives.wheel import same_tags
from ingest.sources.locating import Locator, LooseFile
from ingest.sources.package import OpenPackage, Package
from ingest.trees import modules_elsewhere, tree_of

_MOST_LINKERS = 3
"""Each holds a whole release, and more would only wait for the recording."""


class NothingToRead(BadInput):
    pass


class _Fetched(NamedTuple):
    contents: OpenPackage
    tree: Tree
    cleanup: ExitStack


@dataclass(frozen=True)
class Pipeline:
    plan: Plan
    options: Options
    locator: Locator
    workspace: Workspace
    display: Display

    @property
    def reader(self) -> PackageReader:
        return SCHEMAS_ONLY if self.options.schemas_only else WHOLE

    def read_packages(
        self, packages: Sequence[Package]
    ) -> Iterator[tuple[Package, Callable[[], Snapshot]]]:
        """Each package, and a call that reads it.

        Looking only a few packages ahead keeps memory flat however many there are.
        """
        if not packages:
            return
        # One core is for recording.
        count = min(processors() - 1, _MOST_LINKERS) if packages[1:] else 0
        with ThreadPool(1) as background, Workers(count) if count else nullcontext() as linkers:
            fetches = (background.apply_async(self._fetch, (each, linkers)) for each in packages)
            ahead = deque(islice(fetches, count + 1))
            for package in packages:
                ahead.extend(islice(fetches, 1))
                yield package, partial(self._snapshot, package, ahead.popleft())

    def read_file(self, file: LooseFile) -> Sequence[Snapshot]:
        options = self.options
        request = Request(options.project, options.release, options.base, self._find_build)
        try:
            with self.display.shown(), self.display.bar(f"Reading {file.name}"):
                snapshots = formats.read_file(file.name, file.data, request, options.format)
        except BadInput as error:
            if file.name.endswith(".whl"):
                raise BadInput(
                    f"{file.name} is not a wheel: it is not a zip archive\n"
                    f"Nor can it be read as anything else: {error}"
                ) from error
            raise
        if options.part is None:
            return snapshots
        return [replace(s, source=s.source.changed(part=options.part)) for s in snapshots]

    def _fetch(self, package: Package, linkers: Workers | None) -> _Fetched:
        with (
            ExitStack() as cleanup,
            self.display.bar(f"Fetching {package.project} {package.release}") as progress,
        ):
            contents = cleanup.enter_context(package.open(progress))
            tree = tree_of(package.project, contents.files, contents.layout, self.workspace)
            tree.linkers = linkers
            self.reader.prepare(tree)
            return _Fetched(contents, tree, cleanup.pop_all())

    def _snapshot(self, package: Package, fetch: "AsyncResult[_Fetched]") -> Snapshot:
        with self.display.shown():
            contents, tree, cleanup = fetch.get()
            label = f"Reading {package.project} {package.release}"
            with cleanup, self.display.bar(label) as progress:
                with collector_paused():
                    reading = self.reader.read(replace(tree, progress=progress))
                unparsed = tree.read(tree.installed.get(path, path) for path in reading.unparsed)
                verified_sha256 = contents.verified_sha256(tree.fetched)
                tree.fetched.clear()
        if not (reading.entries or reading.coverage.complete):
            raise self._emptiness(package, reading)
        unseen = modules_elsewhere(contents.layout, contents.elsewhere) if tree.installed else {}
        warnings = [ingests.leads_elsewhere(sorted(unseen.values()))] if unseen else []
        source = Source(
            name=package.name,
            sha256=verified_sha256 or package.sha256(),
            reader=self.reader.name,
            reader_version=self.reader.version,
            digest_verified=verified_sha256 is not None,
            build=package.tags,
            warnings=(*contents.warnings(), *warnings, *reading.warnings),
            commit=package.commit,
            part=self.options.part,
            parsed_with=reading.parsed_with,
        )
        unbuilt = contents.layout.unbuilt if reading.coverage.complete else ()
        rules = {**reading.coverage.rules, **dict.fromkeys([*unseen, *unbuilt], False)}
        return Snapshot(
            project=package.project,
            release=package.release,
            source=source,
            entries=reading.entries,
            coverage=Coverage(rules, reading.coverage.unsought),
            released_at=package.released_at,
            requires=contents.layout.requires,
            requires_python=contents.layout.requires_python,
            pairings=reading.pairings or None,
            unparsed={path: sha256(data).hexdigest() for path, data in unparsed.items()},
        )

    def _emptiness(self, package: Package, reading: Reading) -> BadInput:
        if reading.warnings:
            return BadInput(" ".join(reading.warnings))
        if self.options.schemas_only:
            return NothingToRead(f"{package.name} has no schema file; leave out --schemas-only")
        return NothingToRead(f"{package.name} holds no Python code, operator schemas or kernels")

    def _find_build(self, project: str, release: str, tags: str | None) -> PackageFiles | None:
        """The build that a diff names: from beside it on the command line, or from the index."""
        project = project_name(project)
        for package in self.plan.packages:
            if (package.project, version_key(package.release)) != (project, version_key(release)):
                continue
            if tags is None or package.tags is None or same_tags(package.tags, tags):
                return self._files_of(package)
        if tags is None or self.locator.offline:
            return None
        try:
            build = self.locator.index.build(project, release, tags)
            return self._files_of(build) if build else None
        except BadInput as error:
            self.locator.note(ingests.without_build(project, release, str(error)))
            return None

    def _files_of(self, build: Package) -> PackageFiles:
        with (
            self.display.bar(f"Fetching {build.project} {build.release}") as progress,
            build.open(progress) as contents,
        ):
            tree = tree_of(build.project, contents.files, contents.layout, self.workspace)
            return tree.read_installed(formats.is_patched)


@contextmanager
def rare_collections() -> Iterator[None]:
    """A release is millions of live objects, which the default thresholds scan again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
