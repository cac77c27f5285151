"""The net changes between two releases."""

from collections.abc import Iterable
from itertools import filterfalse, product

from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.log.inventory import Inventory, Release
from catalog.model.ops.definition import CLASS_KINDS
from catalog.model.ops.paths import is_module_key, parent, written_path
from catalog.model.releases.presence import UNKNOWN, Presence, State
from catalog.query.changes.inheritance import inherited_paths, left_to_foreign_bases
from catalog.query.changes.public import bearing_on_public
from catalog.query.changes.sides import changes_at, stored_in
from catalog.query.changes.stored import (
    Differing,
    differing,
    differing_anywhere,
    rows_apart,
    touched_paths,
)
from catalog.query.loading.caches import Comparison
from catalog.query.loading.loader import Loader, ReleasePath
from catalog.query.loading.whole import WholeLoader

_WORTH_READING_WHOLE = 10
"""Once there is an event for one path in this many, reading every row beats looking paths up."""
MOST_COMPARED_UNASKED = 10_000
"""Where more paths differ, most are internal, and those are compared only on request."""


def between(
    loader: Loader, inventory: Inventory, old: Release, new: Release, *, internal: bool
) -> Comparison:
    loader, found, inherited = _to_compare(loader, inventory, old, new)
    if internal or len(found.paths) <= MOST_COMPARED_UNASKED:
        return Comparison(at_paths(loader, old, new, found, inherited), with_internal=True)
    classes = loader.public_classes(old)
    found = bearing_on_public(loader, found, set().union(*inherited.values()), classes)
    return _public(at_paths(loader, old, new, found, inherited))


def public_and_all(
    loader: Loader, inventory: Inventory, old: Release, new: Release
) -> tuple[Comparison, Comparison]:
    """Return what `between` does without `internal` and with it, for the cost of the second."""
    loader, found, inherited = _to_compare(loader, inventory, old, new)
    everything = Comparison(at_paths(loader, old, new, found, inherited), with_internal=True)
    few = len(found.paths) <= MOST_COMPARED_UNASKED
    return everything if few else _public(everything.changes), everything


def _public(changes: list[Change]) -> Comparison:
    return Comparison(ChangeFilter().apply(changes), with_internal=False)


def _to_compare(
    loader: Loader, inventory: Inventory, old: Release, new: Release
) -> tuple[Loader, Differing, dict[str, list[str]]]:
    """Return the loader that suits, where the stored states differ, and the `inherited_paths`."""
    events = sum(map(len, rows_apart(loader, inventory, old, new)))
    if events * _WORTH_READING_WHOLE > sum(each.op_count for each in new.snapshots):
        loader = WholeLoader(loader, inventory, [*old.snapshots, *new.snapshots])
        found = differing_anywhere(loader, old, new)
    else:
        found = differing(loader, old, new, touched_paths(loader, inventory, old, new))
    return loader, found, inherited_paths(loader, old, new, found.paths)


def at_paths(
    loader: Loader, old: Release, new: Release, found: Differing, inherited: Iterable[str] = ()
) -> list[Change]:
    """Only the paths whose stored states differ are read, with the aliases of what came or went."""
    paths = {*inherited, *map(written_path, found.paths)}
    one_sided = set(filterfalse(is_module_key, found.one_sided))
    # Most of those are methods, which need no look if their whole class came or went.
    members = {path for path in one_sided if parent(path) in one_sided}
    states = loader.states(list(product({old, new}, one_sided - members)))
    paths -= {path for path in members if _class_came_or_went(states, old, new, parent(path))}
    one_sided &= paths
    digests = {row.digest for row in found.rows if row.digest and row.path in one_sided}
    paths |= stored_in(loader, (old, new), loader.paths_with_digests(digests) - paths)
    states |= loader.states([each for each in product({old, new}, paths) if each not in states])
    doubtful = left_to_foreign_bases(loader, states, ((old, new, path) for path in one_sided))
    return changes_at(loader, states, (old, new), paths, doubtful)


def _class_came_or_went(
    states: dict[ReleasePath, State], old: Release, new: Release, path: str
) -> bool:
    before, after = states.get((old, path), UNKNOWN), states.get((new, path), UNKNOWN)
    found = before.definition or after.definition
    absent = Presence.ABSENT in (before.presence, after.presence)
    return absent and found is not None and found.kind in CLASS_KINDS
