"""How many ops each release of a project added, changed and removed."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.tally import Activity, Tally, tally
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.definition import OPERATOR_KINDS
from catalog.query.changes.between import at_paths
from catalog.query.changes.stored import differing
from catalog.query.loading.loader import Loader
from catalog.runtime.pacing import paced
from catalog.store.read import queries

_MANY_OPERATORS = 100
"""This many, or one in this many paths."""


def activity(
    loader: Loader, project: Project, tally_all: Callable[[Release, Release], Tally]
) -> Activity:
    """Count the operators, or all public names where a project has only a stray operator."""
    operators = _Operators(loader, project)
    size = max(each.op_count for r in project.releases.values() for each in r.snapshots)
    only = len(operators.paths) >= min(_MANY_OPERATORS, max(1, size / _MANY_OPERATORS))
    tallies = {}
    for version, release in paced(project.releases.items()):
        previous = project.previous(release)
        if previous and not only:
            tallies[version] = tally_all(previous, release)
        elif previous and (found := operators.compare(previous, release)) is not None:
            partial = not (previous.complete and release.complete)
            tallies[version] = tally(ChangeFilter().apply(found), partial=partial)
    return Activity(only, tallies)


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
        """None where the two releases' sources show no operator in common."""
        if not any(self._shown(old, path) and self._shown(new, path) for path in self.paths):
            return None
        touched = {
            path
            for first, second in product(old.snapshots, new.snapshots)
            for position in first.chain ^ second.chain
            for path in self._touched_by[position]
        }
        found = differing(self._loader, old, new, touched)
        return [each for each in at_paths(self._loader, old, new, found) if each.operator]

    def _is_operator(self, release: Release, path: str) -> bool:
        row = self._loader.stored_row(release, path)
        return row is not None and row.kind in OPERATOR_KINDS

    def _shown(self, release: Release, path: str) -> bool:
        covered = any(snapshot.coverage.covers(path) for snapshot in release.snapshots)
        return covered or self._loader.stored_row(release, path) is not None
