"""What a check found."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from catalog.check.code.files import Location, Unreadable
from catalog.check.code.uses import Reason
from catalog.model.changes.difference import Severity


class Problem(StrEnum):
    MISSING = "MISSING"
    CALL_REFUSED = "CALL_REFUSED"
    ARGUMENT_MOVED = "ARGUMENT_MOVED"
    CHANGED = "CHANGED"


class Explanation(NamedTuple):
    severity: Severity
    problem: Problem
    path: str
    message: str
    since: str | None = None
    """The release on this line from which it is so."""
    works_in: str | None = None
    """The nearest release where the use works: an earlier one with `since`, else a later one."""
    replacement: str | None = None
    """The new name of the op or of the parameter."""


class Finding(NamedTuple):
    location: Location
    project: str
    release: str
    explanation: Explanation


class Skipped(NamedTuple):
    location: Location
    path: str
    reason: Reason


class Standing(NamedTuple):
    """Of the code on one release."""

    release: str
    breaking: int
    unknown: int
    """Uses that the catalog cannot answer for there."""


@dataclass(frozen=True)
class Verdict:
    project: str
    standings: list[Standing]
    """Of the release that was asked about, or of each one."""
    asked: str | None = None
    upgrading_from: str | None = None
    specifier: str | None = None
    """Selects the releases where nothing breaks and nothing is unknown."""
    possible_specifier: str | None = None
    """Selects the releases where nothing is known to break."""

    @property
    def runs_on(self) -> list[str]:
        return [each.release for each in self.standings if not (each.breaking or each.unknown)]

    @property
    def unverified(self) -> list[Standing]:
        return [each for each in self.standings if each.unknown and not each.breaking]

    @property
    def failed(self) -> bool:
        return all(each.breaking for each in self.standings)


@dataclass
class Report:
    files: int
    unreadable: list[Unreadable]
    verdicts: list[Verdict] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def reasons(self) -> list[tuple[Reason, int]]:
        return Counter(each.reason for each in self.skipped).most_common()

    def fails(self, threshold: Severity) -> bool:
        risky = any(each.explanation.severity is Severity.RISKY for each in self.findings)
        return any(each.failed for each in self.verdicts) or (risky and threshold is Severity.RISKY)
