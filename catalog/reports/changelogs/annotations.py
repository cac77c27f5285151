"""A changelog as annotations, which put each change at its line."""

from collections.abc import Iterator, Sequence

from catalog.model.changes.change import Change
from catalog.model.changes.difference import Severity
from catalog.reports.annotations import LEVELS, Annotation, FileLine
from catalog.reports.changelogs.changelog import Changelog
from catalog.reports.wording.changes import requirement_summary, summary


def annotations(changelog: Changelog, places: Sequence[FileLine]) -> Iterator[Annotation]:
    """`places` are those of its changes. The worst come first: GitHub shows only a few."""

    def urgency(placed: tuple[Change, FileLine]) -> tuple[bool, int]:
        return placed[0].id in changelog.waivers, placed[0].severity.rank

    for change, place in sorted(zip(changelog.changes, places, strict=True), key=urgency):
        waiver = changelog.waivers.get(change.id)
        message = f"{change.path}: {summary(change)}"
        if waiver:
            message += f" (waived: {waiver.reason})"
        elif change.severity is not Severity.SAFE:
            message += f" (id {change.id})"
        level = "notice" if waiver else LEVELS[change.severity]
        title = f"{change.severity.capitalize()} change"
        excuse = waiver.reason if waiver else None
        yield Annotation(level, title, message, place, change.kind, change.path, change.id, excuse)
    for each in changelog.requirements:
        yield Annotation("notice", "Requirement", requirement_summary(each))
    for gap in changelog.gaps:
        yield Annotation("notice", "Not covered", f"{gap.text} {', '.join(gap.names)}".rstrip())
