"""Recording what a pipeline reads, with one summary line for each release."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.cli.terminal import say, warn
from catalog.model.changes.contradiction import Contradiction
from catalog.model.errors import BadInput
from catalog.model.releases.snapshot import Snapshot
from catalog.model.text import counted
from catalog.reports.wording.contradictions import refusal
from catalog.store.db.database import Database
from catalog.store.read.replay import current_inventory
from catalog.store.write.recording import Receipt, Recorder
from ingest.pipeline import Pipeline
from ingest.plan import Failures
from ingest.readers.package import WHOLE
from ingest.sources.package import Package

_WARNINGS_SHOWN = 10


@dataclass(frozen=True)
class Ingestion:
    pipeline: Pipeline
    database: Database
    recorder: Recorder
    failures: Failures
    replace: bool
    released_at: datetime | None

    def run(self) -> None:
        plan = self.pipeline.plan
        if self.released_at:
            self.failures.raise_any()  # The date may have been meant for the source that failed.
            if len(plan.files or {(each.project, each.release) for each in plan.packages}) > 1:
                raise BadInput("--released-at dates one release, but the sources hold several")
        # A package beside a file is there to be patched; the date is the file's.
        self._packages(plan.packages, None if plan.files else self.released_at)
        for file in plan.files:
            with self.failures.of(file.name):
                self._record(self.pipeline.read_file(file), self.released_at)

    def _packages(self, packages: Sequence[Package], date: datetime | None) -> None:
        unread = []
        for package in packages:
            if self.replace or not self._is_recorded(package):
                unread.append(package)
            else:
                self._redate(package, date or self._missing_date(package))
        without_schemas = 0
        for package, read in self.pipeline.read_packages(unread):
            with self.failures.of(package.name):
                if snapshot := read():
                    self._record([snapshot], date)
                else:
                    warn(f"{package.project} {package.release} is skipped: it has no schema file")
                    without_schemas += 1
                del snapshot  # Or two releases would be in memory while the next is read.
        if packages and without_schemas == len(packages):
            raise BadInput("no source has operator schemas; leave out --schemas-only")

    def _is_recorded(self, package: Package) -> bool:
        """Whether reading it would add nothing."""
        return any(
            source.reader == name
            and source.reader_version >= version
            and source.sha256 is not None
            and source.sha256 == package.sha256()
            for source in self.recorder.sources(package.project, package.release)
            for name, version, _ in {self.pipeline.reader, WHOLE}
        )

    def _missing_date(self, package: Package) -> datetime | None:
        """The index's date, for a wheel that was first recorded from a local copy."""
        with self.database.reading() as connection:
            release = (
                current_inventory(connection).project(package.project).release(package.release)
            )
        return None if release.released_at else package.released_at

    def _redate(self, package: Package, date: datetime | None) -> None:
        changed = date and self.recorder.date(package.project, package.release, date)
        note = f", now dated {date:%Y-%m-%d}" if changed else ""
        say(f"{package.project} {package.release}: already recorded{note}")

    def _record(self, snapshots: Sequence[Snapshot], date: datetime | None) -> None:
        display = self.pipeline.display
        with display.shown(), display.bar(f"Recording {snapshots[-1].source.name}"):
            try:
                receipts = self.recorder.record(snapshots, replace=self.replace, dated=date)
            except Contradiction as found:
                raise BadInput(refusal(found)) from None
        for snapshot, receipt in zip(snapshots, receipts, strict=True):
            warn_about(snapshot, receipt.warnings)
            say(_summary(snapshot, receipt))


def warn_about(snapshot: Snapshot, more: Sequence[str] = ()) -> None:
    own = snapshot.source.warnings
    hidden = len(own) - _WARNINGS_SHOWN
    rest = [f"and {counted(hidden, 'more warning')}"] if hidden > 0 else []
    for line in dict.fromkeys([*own[:_WARNINGS_SHOWN], *rest, *more]):
        warn(f"{snapshot.project} {snapshot.release}: {line}")


def _summary(snapshot: Snapshot, receipt: Receipt) -> str:
    release = f"{receipt.project} {receipt.release}"
    if receipt.outcome == "unchanged":
        return f"{release}: already recorded"
    partial = "" if snapshot.coverage.complete else " (part of the release)"
    verb = "recorded" if receipt.outcome == "recorded" else "replaced with"
    line = f"{release}: {verb} {counted(receipt.ops, 'op')}{partial}"
    if receipt.base is None:
        return line
    counts = f"{receipt.added:,} added, {receipt.changed:,} changed, {receipt.removed:,} removed"
    unseen = f", {receipt.unseen:,} no longer seen" if receipt.unseen else ""
    return f"{line}; stored against {receipt.base}: {counts}{unseen}"
