"""Recording what a pipeline reads."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from catalog.model.changes.contradiction import Contradiction
from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Snapshot, Source
from catalog.model.releases.versions import version_key
from catalog.reports.wording.contradictions import refusal
from catalog.store.db.database import Database
from catalog.store.read.replay import current_inventory
from catalog.store.write.recording import Receipt, Recorder
from ingest.pipeline import NothingToRead, Pipeline
from ingest.plan import Failures
from ingest.readers.package import WHOLE
from ingest.sources.package import Package

_THIS_PYTHON = "{}.{}".format(*sys.version_info)


class Recorded(NamedTuple):
    receipt: Receipt
    source: Source
    complete: bool


class AlreadyRecorded(NamedTuple):
    package: Package
    dated: datetime | None
    """The date that it was given now."""


class Skipped(NamedTuple):
    """It holds nothing to read."""

    package: Package


IngestResult = Recorded | AlreadyRecorded | Skipped


@dataclass(frozen=True)
class Ingestion:
    pipeline: Pipeline
    database: Database
    recorder: Recorder
    failures: Failures
    replace: bool
    released_at: datetime | None
    keep_corrections: bool = False
    """Leave out a source that someone withdrew or replaced, as an unattended run must."""

    def run(self) -> Iterator[IngestResult]:
        """Each outcome comes once it is stored."""
        plan = self.pipeline.plan
        if self.released_at:
            self.failures.raise_any()  # The date may have been meant for the source that failed.
            if len(plan.files or {(each.project, each.release) for each in plan.packages}) > 1:
                raise BadInput("--released-at dates one release, but the sources hold several")
        # A package beside a file is there to be patched; the date is the file's.
        yield from self._packages(plan.packages, None if plan.files else self.released_at)
        self._record_listings(plan.packages)
        for file in plan.files:
            with self.failures.of(file.name):
                read = self.pipeline.read_file(file)
                if kept := [e for e in read if not self._corrected(e, e.source.sha256)]:
                    date = self.released_at if kept[-1] is read[-1] else None
                    yield from self._record(kept, date)

    def _packages(
        self, packages: Sequence[Package], date: datetime | None
    ) -> Iterator[IngestResult]:
        unread = []
        for package in packages:
            if self.keep_corrections and self._corrected(package, package.sha256()):
                continue
            if self.replace or not self._is_recorded(package):
                unread.append(package)
            else:
                yield self._redate(package, date or self._missing_date(package))
        schemas_only, skipped = self.pipeline.options.schemas_only, 0
        for package, read in self.pipeline.read_packages(unread):
            with self.failures.of(package.name):
                try:
                    yield from self._record([read()], date)
                except NothingToRead:
                    if not (schemas_only or package.incidental):
                        raise
                    skipped += 1
                    yield Skipped(package)
        if packages and skipped == len(packages):
            raise BadInput(
                "no source has operator schemas; leave out --schemas-only"
                if schemas_only
                else "no source holds Python code, operator schemas or kernels"
            )

    def _record_listings(self, packages: Sequence[Package]) -> None:
        """Record what the sources list of each project that the catalog now has."""
        with self.database.reading() as connection:
            recorded = current_inventory(connection).projects
        listings = {
            (each.project, each.listing.origin): each.listing for each in packages if each.listing
        }
        for (project, origin), listing in listings.items():
            if project in recorded:
                with self.failures.of(origin):
                    self.recorder.record_listing(project, listing)

    def _is_recorded(self, package: Package) -> bool:
        """Whether reading it would add nothing."""
        return any(
            source.reader == reader.name
            and source.reader_version >= reader.version
            and source.part == self.pipeline.options.part
            and version_key(source.parsed_with or _THIS_PYTHON) >= version_key(_THIS_PYTHON)
            and source.sha256 == package.sha256()
            # Where an index gives no SHA-256, a file's name is all that tells it from another.
            and (source.sha256 is not None or source.name == package.name)
            for source in self.recorder.sources(package.project, package.release)
            for reader in (self.pipeline.reader, WHOLE)
        )

    def _corrected(self, source: Package | Snapshot, sha256: str | None) -> bool:
        """Whether these bytes were recorded for the release, no longer stand, and must stay out."""
        if not self.keep_corrections:
            return False
        with self.database.reading() as connection:
            inventory = current_inventory(connection)
        same = {
            each
            for each in inventory.snapshots.values()
            if (each.event.project, each.source.sha256) == (source.project, sha256)
            and version_key(each.event.release) == version_key(source.release)
        }
        project = inventory.find(source.project)
        release = project.exactly(source.release) if project else None
        if release is None:
            return bool(same)
        return bool(same) and not self.replace and same.isdisjoint(release.snapshots)

    def _missing_date(self, package: Package) -> datetime | None:
        """The index's date, for a wheel that was first recorded from a local copy."""
        with self.database.reading() as connection:
            release = (
                current_inventory(connection).project(package.project).release(package.release)
            )
        return None if release.released_at else package.released_at

    def _redate(self, package: Package, date: datetime | None) -> AlreadyRecorded:
        changed = date and self.recorder.date(package.project, package.release, date)
        return AlreadyRecorded(package, date if changed else None)

    def _record(self, snapshots: Sequence[Snapshot], date: datetime | None) -> list[Recorded]:
        display = self.pipeline.display
        with display.shown(), display.bar(f"Recording {snapshots[-1].source.name}"):
            try:
                receipts = self.recorder.record(snapshots, replace=self.replace, dated=date)
            except Contradiction as found:
                raise BadInput(refusal(found)) from None
        return [
            Recorded(receipt, snapshot.source, snapshot.coverage.complete)
            for snapshot, receipt in zip(snapshots, receipts, strict=True)
        ]
