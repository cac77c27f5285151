"""What a check found."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeAlias

from packaging.specifiers import SpecifierSet

from catalog.check.code.files import Location, Unreadable
from catalog.compat.outcome import Missing, Refused, SkipReason
from catalog.model.changes.difference import Difference, Severity
from catalog.model.log.inventory import Release
from catalog.model.ops.definition import Definition
from catalog.model.releases.lineage import Boundary, Lineage
from catalog.query.stack.pairing import Matched
from catalog.query.stack.support import Refusal, Support


class Problem(StrEnum):
    MISSING = "MISSING"
    CALL_REFUSED = "CALL_REFUSED"
    RELEASE_REJECTED = "RELEASE_REJECTED"
    ARGUMENT_MOVED = "ARGUMENT_MOVED"
    CHANGED = "CHANGED"
    DEPRECATED = "DEPRECATED"
    DEAD_GUARD = "DEAD_GUARD"
    CPU_FALLBACK = "CPU_FALLBACK"
    CHIP_REFUSED = "CHIP_REFUSED"
    DTYPE_REFUSED = "DTYPE_REFUSED"


class RefusedCall(NamedTuple):
    refused: Refused
    on_instance: bool
    change: Difference | None
    """What happened to the parameter at fault."""
    heir: str = ""
    """The dataclass that left the keyword to this base."""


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


class Fallback(NamedTuple):
    """The backend copies the op's tensors to the CPU and back."""

    schemas: tuple[str, ...]
    backend: Release
    implemented_in: Release | None


class Unsupported(NamedTuple):
    refusal: Refusal
    chip: str
    dtype: str | None
    """None where it is the chip that is refused."""


Cause: TypeAlias = (
    Missing | RefusedCall | Rejected | MovedArgument | Changed | Deprecated | DeadGuard
) | (Fallback | Unsupported)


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
    replacements: tuple[str, ...] = ()
    """What to write instead of the op or of the keyword. The use decides among several."""
    moved: bool = False
    """The replacement is the same op at another path."""

    @property
    def replacement(self) -> str | None:
        return next(iter(self.replacements), None)


class Finding(NamedTuple):
    location: Location
    project: str
    release: str
    explanation: Explanation


class Skipped(NamedTuple):
    location: Location
    path: str
    reason: SkipReason


class ReleaseCounts(NamedTuple):
    """How many uses break on one release."""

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


class ProjectReport(NamedTuple):
    project: str
    lineage: Lineage
    counts: list[ReleaseCounts]
    """Of the release that was asked about, of those that are declared, or of each one."""
    findings: list[Finding]
    checked: int
    skipped: list[Skipped]
    asked: str | None = None
    upgrading_from: str | None = None
    specifier: str | None = None
    """Selects the releases where nothing breaks and nothing is unknown."""
    possible_specifier: str | None = None
    """Selects the releases where nothing is known to break."""
    declared: Declaration | None = None

    def boundary(self, explanation: Explanation) -> Boundary | None:
        """Return where a finding began, if that is known."""
        since = explanation.since
        after = since and (explanation.works_in or self.lineage.previous[since])
        return self.lineage.boundary(after, since) if since else None

    @property
    def catalogued(self) -> int:
        return len(self.lineage.versions)

    @property
    def runs_on(self) -> list[str]:
        return [each.release for each in self.counts if not (each.breaking or each.unknown)]

    @property
    def unverified(self) -> list[ReleaseCounts]:
        return [each for each in self.counts if each.unknown and not each.breaking]

    @property
    def failed(self) -> bool:
        return (any if self.declared else all)(each.breaking for each in self.counts)


class Porting(NamedTuple):
    """How the ops that the code uses run on one chip."""

    chip: str
    dtype: str | None
    layers: Matched
    lacking: list[str]
    """The layers of the stack that the catalog does not have."""
    ops: dict[str, Support]
    """By the path that the code writes."""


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
    UNSAFE = auto()
    NOT_EVERYWHERE = auto()
    NEEDS_AN_IMPORT = auto()
    SPELLING = auto()
    NOTEBOOK = auto()
    OUTSIDE = auto()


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


class Report(NamedTuple):
    files: int
    unreadable: list[Unreadable]
    unchecked_imports: list[str]
    """Third-party packages that the code imports and the catalog lacks."""
    projects: list[ProjectReport]
    findings: list[Finding]
    checked: int
    skipped: list[Skipped]
    cautions: list[Mismatch | Unmatched]
    fixes: list[Fix]
    rewrites: list[Rewrite]
    """The files as the fixes leave them. Nothing has been written."""
    porting: Porting | None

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
        return any(each.failed for each in self.projects)
