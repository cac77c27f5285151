"""Where what is stored for two releases differs. No definition is read to find that."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from catalog.model.log.inventory import Inventory, Release
from catalog.query.loading.loader import OP_KINDS, Loader
from catalog.query.loading.whole import WholeLoader
from catalog.runtime.pacing import paced
from catalog.store.read.rows import OpRow

_Sources = Sequence[Mapping[str, OpRow]]
"""For each source of a release, its rows by path."""


class Differing(NamedTuple):
    rows: list[OpRow]
    """Of either release: those whose definition the other does not have at that path."""
    one_sided: set[str]
    """The paths that only one of them stores."""

    @property
    def paths(self) -> set[str]:
        return {row.path for row in self.rows}

    def only(self, paths: set[str]) -> "Differing":
        return Differing([row for row in self.rows if row.path in paths], self.one_sided & paths)


def differing(loader: Loader, old: Release, new: Release, paths: Collection[str]) -> Differing:
    loader.load_paths(paths)
    before, after = (
        [{path: row for path in paths if (row := loader.row(each, path))} for each in sources]
        for sources in (old.snapshots, new.snapshots)
    )
    return _differing(old, before, new, after)


def differing_anywhere(loader: WholeLoader, old: Release, new: Release) -> Differing:
    before, after = ([*map(loader.all_rows, each.snapshots)] for each in (old, new))
    return _differing(old, before, new, after)


def touched_paths(loader: Loader, inventory: Inventory, old: Release, new: Release) -> set[str]:
    """Those that an event between the two is about, or bears on through `members_at`."""
    stored = {row.path for own in rows_apart(loader, inventory, old, new) for row in own}
    return loader.paths.shared_below(stored).union(loader.paths.with_other_paths(stored))


def rows_apart(
    loader: Loader, inventory: Inventory, old: Release, new: Release
) -> list[list[OpRow]]:
    """Those of each snapshot that only one side builds on."""
    pairs = product(old.snapshots, new.snapshots)
    apart = {position for first, second in pairs for position in first.chain ^ second.chain}
    return [*loader.snapshot_rows([inventory.snapshots[each] for each in apart]).values()]


def _differing(old: Release, before: _Sources, new: Release, after: _Sources) -> Differing:
    found = Differing([], set())
    for ours, theirs, other in ((before, after, new), (after, before, old)):
        for source in ours:
            changed, missing = _against(source, theirs)
            if not other.complete:
                # A partial source has nothing to say of most of a whole one.
                coverages = [each.coverage for each in other.snapshots]
                missing = [r for r in missing if any(c.covers(r.path) for c in coverages)]
            found.rows.extend(changed + missing)
            found.one_sided.update([row.path for row in missing])
    return found


def _against(ours: Mapping[str, OpRow], theirs: _Sources) -> tuple[list[OpRow], list[OpRow]]:
    """Our ops where theirs have only other definitions, and where they have none."""
    changed: list[OpRow] = []
    missing = [row for row in ours.values() if row.kind in OP_KINDS]
    for source in paced(theirs):
        changed = [
            r for r in changed if not (twin := source.get(r.path)) or twin.digest != r.digest
        ]
        unseen, missing = missing, []
        for row in unseen:
            twin = source.get(row.path)
            if twin is None or twin.kind not in OP_KINDS:
                missing.append(row)
            elif twin.digest != row.digest:
                changed.append(row)
    return changed, missing
