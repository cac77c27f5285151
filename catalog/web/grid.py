"""An op's grid: itself, its parameters and its targets against the releases."""

from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.lifetime import Lifetime
from catalog.model.releases.lifetime import lifetime as lifetime_of
from catalog.model.releases.parameters import Parameters
from catalog.model.releases.versions import version_key
from catalog.query.ops import Op
from catalog.query.view import View


class CellMark(StrEnum):
    PRESENT = "present"
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    ABSENT = "absent"
    UNKNOWN = "unknown"


class Row(NamedTuple):
    name: str
    marks: dict[str, CellMark]
    """By release, each against the release that it follows on its own line."""


class Column(NamedTuple):
    version: str
    follows: str | None
    branches: bool
    """It does not follow the column to its left."""


class Grid(NamedTuple):
    columns: list[Column]
    op: Row
    parameters: dict[SignatureRole, list[Row]]
    targets: list[Row]


def build_grid(view: View, op: Op, lifetime: Lifetime, known: Parameters) -> Grid:
    history = view.history(op)
    changed_in = defaultdict(set)
    for change in history:
        changed_in[change.difference.role, change.difference.subject].add(change.to_release)

    def parameter_row(name: str, role: SignatureRole) -> Row | None:
        found = lifetime_of(op.project.lineage, known.known(name, role))
        return _row(name, found, changed_in[role, name]) if found else None

    names = view.parameter_names(op)
    parameters = {
        role: rows
        for role in SignatureRole
        if (rows := [row for name in names if (row := parameter_row(name, role))])
    }
    targets = [
        _row(name, found, changed_in[None, name])
        for name in sorted(view.target_names(op), key=version_key)
        if (found := view.target(op, name))
    ]
    previous = op.project.lineage.previous
    columns = [
        Column(version, previous[version], previous[version] != left)
        for left, version in zip([None, *previous], previous, strict=False)
    ]
    itself = _row(op.path, lifetime, {change.to_release for change in history})
    return Grid(columns, itself, parameters, targets)


def _row(name: str, lifetime: Lifetime, changed_in: Collection[str] = ()) -> Row:
    added = {span.first_seen_in for span in lifetime.spans if span.last_absent_in}
    removed = {version for span in lifetime.spans for version in span.removed_in}

    def mark(version: str) -> CellMark:
        if version not in lifetime.known:
            return CellMark.UNKNOWN
        if not lifetime.known[version]:
            return CellMark.REMOVED if version in removed else CellMark.ABSENT
        if version in added:
            return CellMark.ADDED
        return CellMark.CHANGED if version in changed_in else CellMark.PRESENT

    return Row(name, {version: mark(version) for version in lifetime.lineage.versions})
