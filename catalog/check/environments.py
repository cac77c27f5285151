"""What the doctor found in an environment."""

from enum import StrEnum
from typing import NamedTuple

from catalog.compat.reference import Reference


class Fails(StrEnum):
    ON_IMPORT = "ON_IMPORT"
    ON_MODULE = "ON_MODULE"
    """When a module is imported that no package imports by itself."""
    ON_CALL = "ON_CALL"


class Lack(StrEnum):
    MISSING = "MISSING"
    RAISES = "ONLY_RAISES"
    """The function is still there, but only raises."""
    REFUSED = "CALL_REFUSED"
    """Its signature does not take the call."""
    ABSENT = "NOT_INSTALLED"
    """No distribution installs the package."""


class Spot(NamedTuple):
    file: str
    """As in a wheel."""
    line: int


class Pair(NamedTuple):
    """Two distributions that do not fit, and when that shows."""

    fails: Fails
    distribution: str
    project: str


class Finding(NamedTuple):
    """One thing that a distribution needs of another, which the installed release does not give."""

    fails: Fails
    distribution: str
    version: str
    project: str
    release: str | None
    """None if it is not installed."""
    path: str
    lack: Lack
    detail: str | None
    spots: tuple[Spot, ...]
    unimportable: tuple[str, ...]
    """The distributions whose package cannot be imported because of it."""
    uses: tuple[Reference, ...]

    @property
    def pair(self) -> Pair:
        return Pair(self.fails, self.distribution, self.project)


class Offer(NamedTuple):
    """Another release of one of a pair, or why there is none."""

    project: str
    requirement: str | None = None
    obstacle: str | None = None


class WaysOut(NamedTuple):
    dependency: Offer
    dependent: Offer


class Examination(NamedTuple):
    distributions: int
    findings: list[Finding]
    unreadable: dict[str, str]
    """The cause, for each file or package."""

    def shown(self, *, whole: bool) -> list[Finding]:
        return [each for each in self.findings if whole or each.fails is Fails.ON_IMPORT]
