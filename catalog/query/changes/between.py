"""The net changes between two releases."""

from collections.abc import Collection, Iterable
from itertools import product

from catalog.model.changes.change import Change
from catalog.model.changes.net_changes import net_changes
from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.ops.definition import CLASS_KINDS
from catalog.model.ops.paths import is_module_key, parent, written_path
from catalog.model.pacing import paced
from catalog.model.releases.presence import UNKNOWN, Presence, State
from catalog.query.changes.inheritance import inherited_paths, left_to_foreign_bases
from catalog.query.changes.sides import sides, stored_in
from catalog.query.loading.loader import Loader, Place
from catalog.query.loading.whole import WholeLoader

_WORTH_READING_WHOLE = 10
"""Once one path in this many differs, reading every row beats looking paths up."""


def between(loader: Loader, inventory: Inventory, old: Release, new: Release) -> list[Change]:
    touched = touched_paths(loader, inventory, old, new)
    snapshots = [*old.snapshots, *new.snapshots]
    if len(touched) * _WORTH_READING_WHOLE > sum(each.op_count for each in new.snapshots):
        loader = WholeLoader(loader, inventory, snapshots)
    return at_paths(loader, old, new, touched, inherited_paths(loader, old, new, touched))


def at_paths(
    loader: Loader,
    old: Release,
    new: Release,
    touched: Collection[str],
    inherited: Iterable[str] = (),
) -> list[Change]:
    """Only the paths whose stored states differ are read, with the aliases of what came or went."""
    loader.load_paths(touched)
    paths = set(inherited)
    one_sided: dict[str, Collection[str]] = {}
    for path in paced(touched):
        before, after = loader.digests(old, path), loader.digests(new, path)
        if before != after:
            paths.add(written_path(path))
            if not ((before and after) or is_module_key(path)):
                one_sided[path] = before or after
    # Most of those are methods, which need no look if their whole class came or went.
    members = {path for path in one_sided if parent(path) in one_sided}
    states = loader.states(list(product({old, new}, one_sided.keys() - members)))
    paths -= {path for path in members if _class_came_or_went(states, old, new, parent(path))}
    digests = {digest for path in paths.intersection(one_sided) for digest in one_sided[path]}
    paths |= stored_in(loader, (old, new), loader.paths_with_digests(digests))
    states |= loader.states([each for each in product({old, new}, paths) if each not in states])
    doubtful = left_to_foreign_bases(
        loader, [(states[old, p], states[new, p], (new, p)) for p in paths.intersection(one_sided)]
    )
    return net_changes(new.project, *sides(states, old, new, paths, doubtful))


def touched_paths(loader: Loader, inventory: Inventory, old: Release, new: Release) -> set[str]:
    """Paths with an event in a snapshot that only one side builds on."""
    pairs = list(product(old.snapshots, new.snapshots))
    apart = {position for first, second in pairs for position in first.chain ^ second.chain}
    rows = loader.snapshot_rows([inventory.snapshots[position] for position in apart])

    def own_digests(ours: RecordedSnapshot, theirs: RecordedSnapshot) -> set[tuple[str, object]]:
        own = (row for position in sorted(ours.chain - theirs.chain) for row in rows[position])
        digests = {row.path: row.digest for row in own}
        if theirs.chain.isdisjoint(ours.chain) and not theirs.coverage.complete:
            # A partial source has nothing to say of most of a whole one.
            covers = theirs.coverage.covers
            shown = {row.path for position in theirs.chain for row in rows[position]}
            return {each for each in digests.items() if each[0] in shown or covers(each[0])}
        return set(digests.items())

    return {
        path
        for first, second in paced(pairs)
        for path, _ in own_digests(first, second) ^ own_digests(second, first)
    }


def _class_came_or_went(states: dict[Place, State], old: Release, new: Release, path: str) -> bool:
    before, after = states.get((old, path), UNKNOWN), states.get((new, path), UNKNOWN)
    found = before.definition or after.definition
    absent = Presence.ABSENT in (before.presence, after.presence)
    return absent and found is not None and found.kind in CLASS_KINDS
