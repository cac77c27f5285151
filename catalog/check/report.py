"""What a check found."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeAlias

from packaging.specifiers import SpecifierSet

from catalog.check.code.files import Location, Unreadable
from catalog.check.judging.outcome import Missing, Refused
from catalog.check.meaning.uses import SkipReason
from catalog.model.changes.difference import Difference, Severity
from catalog.model.ops.definition import Definition


class Problem(StrEnum):
    MISSING = "MISSING"
    CALL_REFUSED = "CALL_REFUSED"
    RELEASE_REJECTED = "RELEASE_REJECTED"
    ARGUMENT_MOVED = "ARGUMENT_MOVED"
    CHANGED = "CHANGED"
    DEPRECATED = "DEPRECATED"
    DEAD_GUARD = "DEAD_GUARD"


class RefusedCall(NamedTuple):
    refused: Refused
    on_instance: bool
    change: Difference | None
    """What happened to the parameter at fault."""


class Rejected(NamedTuple):
    """The code itself raises on the release."""

    exception: str


class MovedArgument(NamedTuple):
    number: int
    was: str
    now: str


class Changed(NamedTuple):
    change: Difference
    definition: Definition


class Deprecated(NamedTuple):
    message: str | None
    parameter: str | None = None


class DeadGuard(NamedTuple):
    outcome: bool


Cause: TypeAlias = (
    Missing | RefusedCall | Rejected | MovedArgument | Changed | Deprecated | DeadGuard
)


@dataclass(frozen=True, eq=False)
class Explanation:
    severity: Severity
    problem: Problem
    path: str
    cause: Cause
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
    reason: SkipReason


class Standing(NamedTuple):
    """Of the code on one release."""

    release: str
    breaking: int
    unknown: int
    """Uses that the catalog cannot answer for there."""


class Declaration(NamedTuple):
    """The releases of a framework that a project says it runs on."""

    text: str
    """As pip would take it: `torch>=2.1`."""
    file: str
    alternatives: tuple[SpecifierSet, ...]
    """Several where they are for different platforms, Pythons or extras."""


@dataclass(frozen=True)
class ReleaseReport:
    project: str
    catalogued: int
    """How many releases of it the catalog has."""
    standings: list[Standing]
    """Of the release that was asked about, of those that are declared, or of each one."""
    asked: str | None = None
    upgrading_from: str | None = None
    specifier: str | None = None
    """Selects the releases where nothing breaks and nothing is unknown."""
    possible_specifier: str | None = None
    """Selects the releases where nothing is known to break."""
    declared: Declaration | None = None

    @property
    def runs_on(self) -> list[str]:
        return [each.release for each in self.standings if not (each.breaking or each.unknown)]

    @property
    def unverified(self) -> list[Standing]:
        return [each for each in self.standings if each.unknown and not each.breaking]

    @property
    def failed(self) -> bool:
        return (any if self.declared else all)(each.breaking for each in self.standings)


class Mismatch(NamedTuple):
    """One of the chosen releases requires another release of a second project than the chosen."""

    project: str
    release: str
    requirement: str
    other_project: str
    other_release: str


class Unmatched(NamedTuple):
    """With `--declared`, a project that is left out."""

    project: str
    declared: Declaration | None
    """None if nothing declares it; else the catalog has no release that this admits."""


class FixObstacle(Enum):
    """Why a break with a known replacement is not fixed."""

    INFERRED = auto()
    NOT_EVERYWHERE = auto()
    NEEDS_AN_IMPORT = auto()
    SPELLING = auto()
    NOTEBOOK = auto()


class Fix(NamedTuple):
    location: Location
    old: str
    new: str
    obstacle: FixObstacle | None = None


class Rewrite(NamedTuple):
    file: str
    before: bytes
    after: bytes


class Threshold(StrEnum):
    """What fails a check, beside breaks."""

    BREAKING = "breaking"
    DEPRECATED = "deprecated"
    RISKY = "risky"


@dataclass
class Report:
    files: int
    unreadable: list[Unreadable]
    verdicts: list[ReleaseReport] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    cautions: list[Mismatch | Unmatched] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    rewrites: list[Rewrite] = field(default_factory=list)
    """The files as the fixes leave them. Nothing has been written."""

    @property
    def reasons(self) -> list[tuple[SkipReason, int]]:
        return Counter(each.reason for each in self.skipped).most_common()

    def fails(self, threshold: Threshold) -> bool:
        found = [each.explanation for each in self.findings]
        if threshold is Threshold.RISKY and any(e.severity is Severity.RISKY for e in found):
            return True
        if threshold is Threshold.DEPRECATED and any(
            e.problem is Problem.DEPRECATED for e in found
        ):
            return True
        return any(each.failed for each in self.verdicts)
