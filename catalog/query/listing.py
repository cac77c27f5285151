"""The ops that a release has."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.model.log.inventory import Inventory, Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import is_module_key
from catalog.query.loading.caches import fingerprint
from catalog.query.loading.loader import Loader
from catalog.store.read.replay import latest_rows
from catalog.store.read.rows import OpRow


class OpFilter(NamedTuple):
    prefix: str | None = None
    kind: OpKind | None = None
    target: str | None = None


def listings(
    loader: Loader, inventory: Inventory, releases: Collection[Release], chosen: OpFilter
) -> dict[Release, list[OpRow]]:
    """Each release's rows that pass the filter, by path."""
    found = _all_rows(loader, inventory, releases)
    if chosen.prefix or chosen.kind:
        found = {
            release: [
                row
                for row in rows
                if row.path.startswith(chosen.prefix or "") and chosen.kind in (None, row.kind)
            ]
            for release, rows in found.items()
        }
    if chosen.target is None:
        return found
    states = loader.states([(release, row.path) for release in found for row in found[release]])

    def has_target(release: Release, row: OpRow) -> bool:
        definition = states[release, row.path].definition
        return bool(definition and chosen.target in (definition.targets or ()))

    return {r: [row for row in rows if has_target(r, row)] for r, rows in found.items()}


def _all_rows(
    loader: Loader, inventory: Inventory, releases: Collection[Release]
) -> dict[Release, list[OpRow]]:
    cache = loader.caches.listings
    cached = {release: cache.get(fingerprint(release)) for release in releases}
    missing = [release for release, rows in cached.items() if rows is None]
    needed = {position for r in missing for each in r.snapshots for position in each.chain}
    own_rows = loader.snapshot_rows([inventory.snapshots[position] for position in needed])
    for release in missing:
        by_path: dict[str, OpRow] = {}
        for snapshot in reversed(release.snapshots):
            by_path |= latest_rows(row for p in sorted(snapshot.chain) for row in own_rows[p])
        rows = [by_path[path] for path in sorted(by_path) if not is_module_key(path)]
        cached[release] = cache.put(fingerprint(release), rows)
    return {release: rows or [] for release, rows in cached.items()}
