"""From packages and files to snapshots. The next package is fetched while this one is in use."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing.pool import AsyncResult, ThreadPool

from catalog.cli.terminal import warn
from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.model.releases.versions import project_name, version_key
from ingest.plan import Options, Plan
from ingest.progress import Display
from ingest.readers import formats, python
from ingest.readers.package import (
    SCHEMAS_ONLY,
    WHOLE,
    PackageReader,
    module_files,
    read_package,
    read_schemas_only,
)
from ingest.readers.reader import PackageFiles, Request
from ingest.sources.locating import Locator, LooseFile
from ingest.sources.package import Contents, Package
from ingest.sources.wheel import same_tags


@dataclass(frozen=True)
class Pipeline:
    plan: Plan
    options: Options
    locator: Locator
    summariser: python.Summariser
    display: Display

    @property
    def reader(self) -> PackageReader:
        return SCHEMAS_ONLY if self.options.schemas_only else WHOLE

    def read_packages(
        self, packages: Sequence[Package]
    ) -> Iterator[tuple[Package, Callable[[], Snapshot | None]]]:
        """Each package, and a call that reads it: None if it has no schemas and only those count.

        Looking just one package ahead keeps memory flat however many there are.
        """
        if not packages:
            return
        with ThreadPool(1) as background:
            fetches = (background.apply_async(self._fetch_and_parse, (p,)) for p in packages)
            fetch = next(fetches)
            for package in packages:
                current, fetch = fetch, next(fetches, fetch)
                yield package, partial(self._snapshot, package, current)

    def read_file(self, file: LooseFile) -> Sequence[Snapshot]:
        options = self.options
        request = Request(options.project, options.release, options.base, self._find_build)
        try:
            with self.display.shown(), self.display.bar(f"Reading {file.name}"):
                document = formats.decode_document(file.name, file.data)
                return formats.read_document(document, request, options.format)
        except BadInput as error:
            if file.name.endswith(".whl"):
                raise BadInput(
                    f"{file.name} is not a wheel: it is not a zip archive\n"
                    f"Nor can it be read as anything else: {error}"
                ) from error
            raise

    def _fetch(self, package: Package, reader: PackageReader) -> Contents:
        with self.display.bar(f"Fetching {package.project} {package.release}") as progress:
            return package.load(reader.wants, progress)

    def _fetch_and_parse(self, package: Package) -> Contents:
        contents = self._fetch(package, self.reader)
        self.summariser.prefetch(module_files(contents.files))
        return contents

    def _snapshot(self, package: Package, fetch: "AsyncResult[Contents]") -> Snapshot | None:
        with self.display.shown():
            files, warnings, verified_sha256 = fetch.get()
            with self.display.bar(f"Reading {package.project} {package.release}") as progress:
                if self.options.schemas_only:
                    reading = read_schemas_only(files)
                elif files:
                    reading = read_package(package.project, files, self.summariser, progress)
                else:
                    raise BadInput(f"{package.name} holds no Python code and no operator schemas")
        if reading is None:
            return None
        source = Source(
            name=package.name,
            sha256=verified_sha256 or package.sha256(),
            reader=self.reader.name,
            reader_version=self.reader.version,
            digest_verified=verified_sha256 is not None,
            build=package.tags,
            warnings=warnings + reading.warnings,
        )
        return Snapshot(
            project=package.project,
            release=package.release,
            source=source,
            entries=reading.entries,
            coverage=reading.coverage,
            released_at=package.released_at,
        )

    def _find_build(self, project: str, release: str, tags: str | None) -> PackageFiles | None:
        """The build that a diff names: from beside it on the command line, or from the index."""
        project = project_name(project)
        for package in self.plan.packages:
            if (package.project, version_key(package.release)) != (project, version_key(release)):
                continue
            if tags is None or package.tags is None or same_tags(package.tags, tags):
                return self._fetch(package, WHOLE).files
        if tags is None or self.locator.offline:
            return None
        try:
            build = self.locator.index.build(project, release, tags)
            return self._fetch(build, WHOLE).files if build else None
        except BadInput as error:
            warn(f"going on without {project} {release} from the index: {error}")
            return None


@contextmanager
def rare_collections() -> Iterator[None]:
    """A release is millions of live objects, which the default thresholds scan again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
