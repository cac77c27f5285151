"""The ops that a release has."""

from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from catalog.model.log.inventory import Inventory, Release
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import is_module_key, parent, short_name, written_path
from catalog.query.changes.inheritance import private_bases
from catalog.query.loading.caches import fingerprint
from catalog.query.loading.loader import Loader
from catalog.store.read.deprecations import deprecated_among
from catalog.store.read.replay import latest_rows, with_shared_members
from catalog.store.read.rows import OpRow

_LISTED_UNASKED = frozenset(OpKind) - {OpKind.MODULE, OpKind.CONSTANT, OpKind.TOMBSTONE}


class OpFilter(NamedTuple):
    prefix: str | None = None
    kind: OpKind | None = None
    target: str | None = None
    deprecated: bool = False
    """Only what is public and deprecated, of any kind, or inherited from a private class."""
    parameters: bool = False
    """With `deprecated`: also the ops of which only a parameter is."""
    internal: bool = False
    """With `deprecated`: also those that are not public."""


def listings(
    loader: Loader, inventory: Inventory, releases: Collection[Release], chosen: OpFilter
) -> dict[Release, list[OpRow]]:
    """Each release's rows that pass the filter, by path."""
    found = _all_rows(loader, inventory, releases)
    if chosen.deprecated:
        found = {each: _deprecated(loader, each, rows, chosen) for each, rows in found.items()}
    unasked = set(OpKind) - {OpKind.TOMBSTONE} if chosen.deprecated else _LISTED_UNASKED
    kinds = {chosen.kind} if chosen.kind else unasked
    found = {
        release: [r for r in rows if r.kind in kinds and r.path.startswith(chosen.prefix or "")]
        for release, rows in found.items()
    }
    target = chosen.target
    if target is None:
        return found
    states = loader.states([(release, row.path) for release in found for row in found[release]])
    return {
        release: [
            row
            for row in rows
            if (each := states[release, row.path].definition) and each.has_target(target)
        ]
        for release, rows in found.items()
    }


def _deprecated(
    loader: Loader, release: Release, rows: list[OpRow], chosen: OpFilter
) -> list[OpRow]:
    digests = {row.digest for row in rows if row.digest}
    digests = deprecated_among(loader.connection, digests, parameters=chosen.parameters)
    own = [row for row in rows if row.digest in digests]
    found = {row.path: row for row in (*_inherited(loader, release, own), *own)}
    return sorted(
        (r for r in found.values() if r.public or chosen.internal), key=attrgetter("path")
    )


def _inherited(loader: Loader, release: Release, rows: list[OpRow]) -> list[OpRow]:
    """Return the rows again, at the public classes that have them from a private base."""
    members = defaultdict(list)
    for row in rows:
        if not short_name(row.path).startswith("_"):
            members[parent(row.path)].append(row)
    options = [
        (f"{heir}.{short_name(row.path)}", row)
        for heir, bases in private_bases(loader, release).items()
        for base in bases & members.keys()
        for row in members[base]
    ]
    states = loader.states({(release, path) for path, _ in options})
    return [
        row._replace(path=path, public=True)
        for path, row in options
        if states[release, path].stored_at == row.path
    ]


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
            stored = latest_rows(row for p in sorted(snapshot.chain) for row in own_rows[p])
            by_path |= with_shared_members(stored)
        for key in [*filter(is_module_key, by_path)]:
            module = by_path.pop(key)._replace(path=written_path(key))
            by_path.setdefault(module.path, module)
        rows = [by_path[path] for path in sorted(by_path)]
        cached[release] = cache.put(fingerprint(release), rows)
    return {release: rows or [] for release, rows in cached.items()}
