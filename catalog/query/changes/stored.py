"""Where what is stored for two releases differs. No definition is read to find that."""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from catalog.model.log.inventory import Inventory, Release
from catalog.query.loading.loader import Loader
from catalog.store.read.rows import OpRow


class Differing(NamedTuple):
    rows: list[OpRow]
    """Of either release: those whose definition the other does not have at that path."""
    paths: set[str]
    one_sided: set[str]
    """The paths that only one of them stores."""

    def only(self, paths: set[str]) -> "Differing":
        rows = [row for row in self.rows if row.path in paths]
        return Differing(rows, self.paths & paths, self.one_sided & paths)


def differing(loader: Loader, old: Release, new: Release, paths: Collection[str]) -> Differing:
    loader.load_paths(paths)
    before, after = loader.op_rows(old, paths), loader.op_rows(new, paths)
    one_sided = {row.path for row in before} ^ {row.path for row in after}
    rows = []
    for ours, theirs, other in ((before, after, new), (after, before, old)):
        shared = {(row.path, row.digest) for row in theirs if row.path not in one_sided}
        coverages = [each.coverage for each in other.snapshots]
        if not any(each.complete for each in coverages):
            # A partial source has nothing to say of most of a whole one.
            ours = [
                row
                for row in ours
                if row.path not in one_sided or any(each.covers(row.path) for each in coverages)
            ]
        rows += [r for r in ours if r.path in one_sided or (r.path, r.digest) not in shared]
    found = {row.path for row in rows}
    return Differing(rows, found, one_sided & found)


def touched_paths(loader: Loader, inventory: Inventory, old: Release, new: Release) -> set[str]:
    """Paths with an event in a snapshot that only one side builds on."""
    pairs = product(old.snapshots, new.snapshots)
    apart = {position for first, second in pairs for position in first.chain ^ second.chain}
    rows = loader.snapshot_rows([inventory.snapshots[position] for position in apart])
    return {row.path for own in rows.values() for row in own}
