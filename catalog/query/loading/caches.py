"""What a process keeps between requests. All of it can be lost without changing an answer."""

from collections.abc import Hashable
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.log.events import Event
from catalog.model.log.inventory import Inventory, Release
from catalog.model.ops.definition import Definition
from catalog.query.loading.memo import SharedCache
from catalog.store.read.rows import OpRow

Fingerprint = tuple[str, ...]


class ActSpan(NamedTuple):
    opening: Event
    last_position: int


class Vocabulary(NamedTuple):
    ops: list[str]
    parameters: list[str]


class Tally(NamedTuple):
    """Numbers of ops, against the release before."""

    added: int
    changed: int
    removed: int
    broken: int
    """Changed or removed in a way that breaks callers."""


class Activity(NamedTuple):
    operators_only: bool
    tallies: dict[str, Tally]
    """By version. A release that cannot be compared with one before it has none."""


def fingerprint(release: Release) -> Fingerprint:
    """Changes whenever the release's content could."""
    return (*(each.event.hash for each in release.snapshots), *sorted(release.unread_parts))


class Caches:
    def __init__(self) -> None:
        self.acts: SharedCache[str, list[ActSpan]] = SharedCache(2)
        self.inventories: SharedCache[str, Inventory] = SharedCache(16)
        self.vocabularies: SharedCache[str, Vocabulary] = SharedCache(2)
        self.activity: SharedCache[Hashable, Activity] = SharedCache(256)
        self.definitions: SharedCache[str, Definition] = SharedCache(50_000)
        self.snapshot_rows: SharedCache[str, list[OpRow]] = SharedCache(300_000, _weight)
        self.listings: SharedCache[Fingerprint, list[OpRow]] = SharedCache(300_000, _weight)
        self.changes: SharedCache[tuple[Fingerprint, Fingerprint], list[Change]] = SharedCache(
            200_000, _weight
        )


def _weight(items: list[OpRow] | list[Change]) -> int:
    return len(items) + 1
