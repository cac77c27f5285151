"""Working out each release's own changes once, for every later process, and checking them."""

import json
from collections.abc import Iterator, Mapping
from functools import cache

from sqlalchemy import URL

from catalog.model.log.inventory import Inventory, Release
from catalog.query.catalog import Catalog
from catalog.query.changes import kept
from catalog.query.changes.across import predecessors
from catalog.query.changes.between import public_and_all
from catalog.runtime.collector import collector_paused
from catalog.runtime.workers import Workers, processors
from catalog.store.db.database import Database
from catalog.store.read.comparisons import Name, body, names
from catalog.store.write import comparisons

Pair = tuple[Release, Release]
_Bodies = tuple[bytes, bytes | None]

_MOST_WORKERS = 4
_PATHS_FOR_A_WORKER = 150_000

# Now, while the files are those that were imported: opcat may be upgraded during a long ingest.
kept.rules()


def unkept(catalog: Catalog) -> dict[Name, Pair]:
    with catalog.session() as session:
        view = session.view()
        held = set(names(view.loader.connection))
    return {name: pair for name, pair in _own_pairs(view.inventory).items() if name not in held}


def keep(catalog: Catalog, pairs: Mapping[Name, Pair]) -> Iterator[Name]:
    """Yield each name once it is kept. The comparing is done outside the append lock."""
    for name, bodies in _compared(catalog, pairs):
        with catalog.database.appending() as connection:
            comparisons.keep(connection, name, *bodies)
        yield name


def _compared(catalog: Catalog, pairs: Mapping[Name, Pair]) -> Iterator[tuple[Name, _Bodies]]:
    paths = sum(each.op_count for _, new in pairs.values() for each in new.snapshots)
    count = min(processors(), _MOST_WORKERS, len(pairs), paths // _PATHS_FOR_A_WORKER)
    with Workers(max(count, 1)) as workers:
        address = catalog.database.url
        calls = {e: workers.submit(_in_worker, address, e) for e in pairs} if count > 1 else {}
        for name, pair in pairs.items():
            call = calls.pop(name, None)
            # What went wrong in a worker is either got past or reported here.
            yield name, call.result() if call and not call.exception() else _bodies(catalog, *pair)


def _in_worker(address: URL, name: Name) -> _Bodies:
    catalog = _catalog_at(address)
    with catalog.session() as session:
        pair = _pair_named(session.view().inventory, name)
    assert pair
    return _bodies(catalog, *pair)


@cache
def _catalog_at(address: URL) -> Catalog:
    """Neighbouring pairs share most of what they load."""
    return Catalog(Database(address))


def _bodies(catalog: Catalog, old: Release, new: Release) -> _Bodies:
    with collector_paused(), catalog.session() as session:
        view = session.view()
        public, everything = public_and_all(view.loader, view.inventory, old, new)
        return kept.encoded(public), None if public is everything else kept.encoded(everything)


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
        held = names(view.loader.connection)
        pairs = {name: pair for name in held if (pair := _pair_named(view.inventory, name))}
    return [
        pairs[name]
        for name, bodies in _compared(catalog, pairs)
        if not _is_right(catalog, name, *bodies)
    ]


def _is_right(catalog: Catalog, name: Name, public: bytes, everything: bytes | None) -> bool:
    right = {False: public, True: public if everything is None else everything}
    with collector_paused(), catalog.database.reading() as connection:
        for internal, wanted in right.items():
            held = body(connection, name, internal=internal)
            # Another zlib may give other bytes for the same changes.
            if held and held != wanted and kept.decoded(held) not in (None, kept.decoded(wanted)):
                return False
    return True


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
