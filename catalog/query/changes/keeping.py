"""Working out each release's own changes once, for every later process, and checking them."""

import json

from catalog.model.log.inventory import Inventory, Release
from catalog.query.catalog import Catalog
from catalog.query.changes import kept
from catalog.query.changes.across import predecessors
from catalog.query.changes.between import public_and_all
from catalog.runtime.collector import collector_paused
from catalog.store.read.comparisons import Name, names
from catalog.store.write import comparisons

Pair = tuple[Release, Release]

# Now, while the files are those that were imported: opcat may be upgraded during a long ingest.
kept.rules()


def unkept(catalog: Catalog) -> list[Pair]:
    with catalog.session() as session:
        view = session.view()
        held = set(names(view.loader.connection))
    return [pair for name, pair in _own_pairs(view.inventory).items() if name not in held]


def keep(catalog: Catalog, old: Release, new: Release) -> None:
    """The comparing is done outside the append lock."""
    with collector_paused(), catalog.session() as session:
        view = session.view()
        public, everything = public_and_all(view.loader, view.inventory, old, new)
        bodies = kept.encoded(public), None if public is everything else kept.encoded(everything)
    with catalog.database.appending() as connection:
        comparisons.keep(connection, kept.name_of(old, new), *bodies)


def drop_outdated(catalog: Catalog) -> None:
    """Drop what other rules gave, and the pairs that a backfill or a correction has parted."""
    with catalog.session() as session:
        view = session.view()
        outdated = set(names(view.loader.connection)) - _own_pairs(view.inventory).keys()
    if outdated:
        with catalog.database.appending() as connection:
            comparisons.drop(connection, outdated)


def wrongly_kept(catalog: Catalog) -> list[Pair]:
    """Of all that this program could answer from, now or as of an earlier position."""
    with catalog.session() as session:
        view = session.view()
        pairs = [_pair_named(view.inventory, name) for name in names(view.loader.connection)]
    return [pair for pair in pairs if pair and not _is_right(catalog, *pair)]


def _is_right(catalog: Catalog, old: Release, new: Release) -> bool:
    with collector_paused(), catalog.session() as session:
        view = session.view()
        right = public_and_all(view.loader, view.inventory, old, new)
        return all(
            kept.kept(view.loader.connection, old, new, internal=internal) in (None, wanted)
            for internal, wanted in zip((False, True), right, strict=True)
        )


def _own_pairs(inventory: Inventory) -> dict[Name, Pair]:
    return {
        kept.name_of(old, new): (old, new)
        for project in inventory.projects.values()
        for new in project.releases.values()
        for old in predecessors(project, new)
    }


def _pair_named(inventory: Inventory, name: Name) -> Pair | None:
    """None for a row that no question leads to."""
    by_hash = {each.event.hash: each for each in inventory.snapshots.values()}

    def release(fingerprint: list[str]) -> Release:
        snapshots = [by_hash[each] for each in fingerprint if each in by_hash]
        unread = frozenset(fingerprint).difference(by_hash)
        return Release(snapshots[0].event.project, snapshots, unread_parts=unread)

    try:
        old, new = map(release, json.loads(name.releases))
    except (ValueError, TypeError, IndexError):
        return None
    return (old, new) if kept.name_of(old, new) == name else None
