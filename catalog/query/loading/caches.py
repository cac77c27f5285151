"""What a process keeps between requests. All of it can be lost without changing an answer."""

from collections.abc import Hashable
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.tally import Activity, Tally
from catalog.model.log.events import Event
from catalog.model.log.inventory import Inventory, Release
from catalog.model.ops.definition import Definition
from catalog.query.loading.memo import SharedCache
from catalog.query.loading.vocabulary import Vocabulary
from catalog.store.read.rows import OpRow

Fingerprint = tuple[str, ...]


class ActSpan(NamedTuple):
    opening: Event
    last_position: int


class Comparison(NamedTuple):
    changes: list[Change]
    with_internal: bool
    """False if it has only the changes to public names and operators."""


def fingerprint(release: Release) -> Fingerprint:
    """Changes whenever the release's content could."""
    return (*(each.event.hash for each in release.snapshots), *sorted(release.unread_parts))


class Caches:
    def __init__(self) -> None:
        self.acts: SharedCache[str, list[ActSpan]] = SharedCache(2)
        self.inventories: SharedCache[str, Inventory] = SharedCache(16)
        self.vocabularies: SharedCache[str, Vocabulary] = SharedCache(2)
        self.activity: SharedCache[Hashable, Activity] = SharedCache(256)
        self.tallies: SharedCache[tuple[Fingerprint, Fingerprint], Tally] = SharedCache(4096)
        self.schemas: SharedCache[Fingerprint, list[Definition]] = SharedCache(4)
        self.definitions: SharedCache[str, Definition] = SharedCache(50_000)
        self.snapshot_rows: SharedCache[str, list[OpRow]] = SharedCache(300_000, _weight)
        self.listings: SharedCache[Fingerprint, list[OpRow]] = SharedCache(300_000, _weight)
        self.changes: SharedCache[Hashable, Comparison] = SharedCache(
            60_000, lambda each: len(each.changes) + 1
        )


def _weight(items: list[OpRow]) -> int:
    return len(items) + 1
