"""A changelog as GitHub's workflow commands, which put each change at its line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import Severity
from catalog.model.text import printable
from catalog.reports.changelogs.changelog import Changelog
from catalog.reports.wording.changes import summary

_LEVELS = {Severity.BREAKING: "error", Severity.RISKY: "warning", Severity.SAFE: "notice"}


class FileLine(NamedTuple):
    file: str | None = None
    """From the root of the repository."""
    line: int | None = None


def annotations(changelog: Changelog, places: Sequence[FileLine]) -> Iterator[str]:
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
        level = "notice" if waiver else _LEVELS[change.severity]
        title = f"{change.severity.capitalize()} change"
        yield _command(level, message, file=place.file, line=place.line, title=title)
    for gap in changelog.gaps:
        yield _command("notice", f"{gap.text} {', '.join(gap.names)}".rstrip(), title="Not covered")


def _command(level: str, message: str, **properties: str | int | None) -> str:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    """On one line, so that text from a source cannot begin a command of its own."""
    return printable(text).replace("%", "%25")
