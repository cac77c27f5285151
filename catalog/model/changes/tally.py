"""Counting the ops that a release added, changed and removed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import COMING_AND_GOING, ChangeKind, Severity
from catalog.model.ops.definition import Claim


class Tally(NamedTuple):
    """Numbers of ops, against the release before. None where a number is not known."""

    added: int | None
    changed: int | None
    removed: int | None
    broken: int | None
    """Changed or removed in a way that breaks callers."""
    partial: bool = False
    """One of the releases is only partly known, so each number is the least that it can be."""
    unlisted: int = 0
    """They only left a list, and are not among the removed."""

    @property
    def counts(self) -> tuple[int | None, ...]:
        return self.added, self.changed, self.removed, self.broken


class Activity(NamedTuple):
    operators_only: bool
    tallies: dict[str, Tally]
    """By version. A release that cannot be compared with one before it has none."""


def tally(found: Iterable[Change], *, partial: bool) -> Tally:
    """An op counts once, however many changes it had. Gaining or losing a path is a change."""
    paths: Mapping[ChangeKind | None, set[str]] = defaultdict(set)
    broken, unlisted = set(), set()
    for change in found:
        whole = change.kind in COMING_AND_GOING and not change.elsewhere
        if (
            whole
            and change.kind is ChangeKind.OP_REMOVED
            and change.definition.claim is not Claim.DEFINED
        ):
            unlisted.add(change.definition.defined_at)
        else:
            paths[change.kind if whole else None].add(change.definition.defined_at)
        if change.severity is Severity.BREAKING:
            broken.add(change.definition.defined_at)

    def count(ops: set[str]) -> int | None:
        return None if partial and not ops else len(ops)

    added, removed = paths[ChangeKind.OP_ADDED], paths[ChangeKind.OP_REMOVED]
    return Tally(
        count(added), count(paths[None]), count(removed), count(broken), partial, len(unlisted)
    )
