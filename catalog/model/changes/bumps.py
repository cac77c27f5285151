"""The step in the version number that changes call for, by semantic versioning."""

from collections.abc import Iterable
from enum import StrEnum

from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.releases.versions import pep440

_ADDITIONS = (
    ChangeKind.OP_ADDED,
    ChangeKind.OVERLOAD_ADDED,
    ChangeKind.PARAMETER_ADDED,
    ChangeKind.PARAMETER_KIND_CHANGED,
    ChangeKind.DEFAULT_CHANGED,
    ChangeKind.TARGET_ADDED,
    ChangeKind.DTYPES_ADDED,
)


class Bump(StrEnum):
    """Largest first."""

    MAJOR = "major"
    MINOR = "minor"
    PATCH = "patch"


def called_for(changes: Iterable[Change], *, requires_more: bool) -> Bump:
    """Return major for a break, minor for anything new or risky, and else patch."""
    found = Bump.MINOR if requires_more else Bump.PATCH
    for each in changes:
        if each.severity is Severity.BREAKING:
            return Bump.MAJOR
        widened = each.operator and each.kind is ChangeKind.TYPE_CHANGED
        if each.severity is Severity.RISKY or each.kind in _ADDITIONS or widened:
            found = Bump.MINOR
    return found


def allowed(old: str, new: str) -> Bump | None:
    """Return the largest bump that two numbers allow, or None if they promise nothing.

    Each leading zero moves the rule one place on: 0.4 to 0.5 may break, and 0.4.0 to 0.4.1 may add.
    """
    low, high = pep440(old), pep440(new)
    if low is None or high is None or high <= low:
        return None
    if low.epoch != high.epoch:
        return Bump.MAJOR
    before, after = ((each.major, each.minor, each.micro) for each in (low, high))
    if before == after:
        return None if low.is_prerelease else Bump.PATCH
    stepped = next(place for place in range(3) if before[place] != after[place])
    zeros = next((place for place in range(2) if before[place]), 2)
    return list(Bump)[max(stepped - zeros, 0)]


def agrees(needed: Bump, old: str, new: str) -> bool | None:
    most = allowed(old, new)
    return None if most is None else list(Bump).index(most) <= list(Bump).index(needed)
