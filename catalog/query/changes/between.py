"""The net changes between two releases."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.net_changes import net_changes
from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.ops.definition import CLASS_KINDS
from catalog.model.ops.paths import is_module_key, parent, written_path
from catalog.model.pacing import paced
from catalog.model.releases.presence import UNKNOWN, Presence, State
from catalog.query.changes.inheritance import inherited_paths, left_to_foreign_bases
from catalog.query.changes.public import bearing_on_public
from catalog.query.changes.sides import Ends, sides, stored_in
from catalog.query.loading.caches import Comparison
from catalog.query.loading.loader import Loader, Place
from catalog.query.loading.whole import WholeLoader

_WORTH_READING_WHOLE = 10
"""Once there is an event for one path in this many, reading every row beats looking paths up."""
MOST_COMPARED_UNASKED = 10_000
"""Where more paths differ, most are internal, and those are compared only on request."""


def between(
    loader: Loader, inventory: Inventory, old: Release, new: Release, *, internal: bool
) -> Comparison:
    events = sum(map(len, loader.snapshot_rows(_apart(inventory, old, new)).values()))
    if events * _WORTH_READING_WHOLE > sum(each.op_count for each in new.snapshots):
        loader = WholeLoader(loader, inventory, [*old.snapshots, *new.snapshots])
        ends = differing(loader, old, new, loader.unequal_paths(old, new))
    else:
        ends = differing(loader, old, new, touched_paths(loader, inventory, old, new))
    inherited = inherited_paths(loader, old, new, ends)
    if internal or len(ends) <= MOST_COMPARED_UNASKED:
        return Comparison(at_paths(loader, old, new, ends, inherited), with_internal=True)
    found = at_paths(
        loader, old, new, bearing_on_public(loader, old, new, ends, inherited), inherited
    )
    return Comparison(ChangeFilter().apply(found), with_internal=False)


def differing(
    loader: Loader, old: Release, new: Release, paths: Collection[str]
) -> dict[str, Ends]:
    loader.load_paths(paths)
    digests = loader.digests
    ends = {
        path: (before, after)
        for path in paced(paths)
        if (before := digests(old, path)) != (after := digests(new, path))
    }
    # A partial source has nothing to say of most of a whole one.
    for side, release in enumerate((old, new)):
        coverages = [each.coverage for each in release.snapshots]
        if not any(each.complete for each in coverages):
            ends = {
                path: both
                for path, both in paced(ends.items())
                if both[side] or any(each.covers(path) for each in coverages)
            }
    return ends


def at_paths(
    loader: Loader,
    old: Release,
    new: Release,
    ends: Mapping[str, Ends],
    inherited: Iterable[str] = (),
) -> list[Change]:
    """Only the paths whose stored states differ are read, with the aliases of what came or went."""
    paths = {*inherited, *map(written_path, ends)}
    one_sided = {path for path, both in ends.items() if not (all(both) or is_module_key(path))}
    # Most of those are methods, which need no look if their whole class came or went.
    members = {path for path in one_sided if parent(path) in one_sided}
    states = loader.states(list(product({old, new}, one_sided - members)))
    paths -= {path for path in members if _class_came_or_went(states, old, new, parent(path))}
    one_sided &= paths
    digests = {digest for path in one_sided for end in ends[path] for digest in end}
    paths |= stored_in(loader, (old, new), loader.paths_with_digests(digests) - paths)
    states |= loader.states([each for each in product({old, new}, paths) if each not in states])
    doubtful = left_to_foreign_bases(
        loader, ((states[old, path], states[new, path], (new, path)) for path in one_sided)
    )
    return net_changes(new.project, *sides(states, old, new, paths, doubtful))


def touched_paths(loader: Loader, inventory: Inventory, old: Release, new: Release) -> set[str]:
    """Paths with an event in a snapshot that only one side builds on."""
    rows = loader.snapshot_rows(_apart(inventory, old, new))
    return {row.path for own in rows.values() for row in own}


def _apart(inventory: Inventory, old: Release, new: Release) -> list[RecordedSnapshot]:
    pairs = product(old.snapshots, new.snapshots)
    positions = {position for first, second in pairs for position in first.chain ^ second.chain}
    return [inventory.snapshots[position] for position in positions]


def _class_came_or_went(states: dict[Place, State], old: Release, new: Release, path: str) -> bool:
    before, after = states.get((old, path), UNKNOWN), states.get((new, path), UNKNOWN)
    found = before.definition or after.definition
    absent = Presence.ABSENT in (before.presence, after.presence)
    return absent and found is not None and found.kind in CLASS_KINDS
