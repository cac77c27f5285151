"""How many ops each release of a project added, changed and removed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import product

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import OPERATOR_KINDS
from catalog.query import changes
from catalog.query.loading.caches import Activity, Tally
from catalog.query.loading.loader import Loader
from catalog.store.read import queries

Comparison = Callable[[Release, Release], list[Change] | None]
"""None where the two releases' sources show nothing in common."""


def activity(loader: Loader, project: Project, compare_all: Comparison) -> Activity:
    """Of the operators if it has any, which are far quicker to compare than a whole API."""
    operators = _Operators(loader, project)
    compare = operators.compare if operators.paths else compare_all
    tallies = {}
    for version, release in project.releases.items():
        previous = project.previous(release)
        found = compare(previous, release) if previous else None
        if found is not None:
            tallies[version] = _tally(ChangeFilter().apply(found))
    return Activity(bool(operators.paths), tallies)


def _tally(found: Iterable[Change]) -> Tally:
    """An op counts once, however many changes it had. Gaining or losing a path is a change."""
    paths: Mapping[ChangeKind | None, set[str]] = defaultdict(set)
    broken = set()
    for change in found:
        whole = change.kind in (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED) and not change.elsewhere
        paths[change.kind if whole else None].add(change.definition.defined_at)
        if change.severity is Severity.BREAKING:
            broken.add(change.definition.defined_at)
    added, removed = paths[ChangeKind.OP_ADDED], paths[ChangeKind.OP_REMOVED]
    return Tally(len(added), len(paths[None]), len(removed), len(broken))


class _Operators:
    """The paths of a project that lead to an operator in any of its releases."""

    def __init__(self, loader: Loader, project: Project) -> None:
        self._loader = loader
        stored = loader.keep(queries.operator_rows(loader.connection, project.name))
        # A withdrawn source leaves its rows behind.
        self.paths = [
            path
            for path in stored
            if any(self._is_operator(release, path) for release in project.releases.values())
        ]
        self._touched_by: dict[int, set[str]] = defaultdict(set)
        for path in self.paths:
            for row in loader.rows(path):
                self._touched_by[row.snapshot].add(path)

    def compare(self, old: Release, new: Release) -> list[Change] | None:
        if not any(self._shown(old, path) and self._shown(new, path) for path in self.paths):
            return None
        touched = {
            path
            for first, second in product(old.snapshots, new.snapshots)
            for position in first.chain ^ second.chain
            for path in self._touched_by[position]
        }
        return [each for each in changes.at_paths(self._loader, old, new, touched) if each.operator]

    def _is_operator(self, release: Release, path: str) -> bool:
        row = self._loader.stored_row(release, path)
        return row is not None and row.kind in OPERATOR_KINDS

    def _shown(self, release: Release, path: str) -> bool:
        covered = any(snapshot.coverage.covers(path) for snapshot in release.snapshots)
        return covered or self._loader.stored_row(release, path) is not None
