"""Of the paths that differ between two releases, those that a public change can depend on."""

from collections.abc import Collection, Mapping

from catalog.model.log.inventory import Release
from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS, OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import module_key, parent, short_name
from catalog.model.pacing import paced
from catalog.query.changes.sides import Ends
from catalog.query.loading.loader import Loader

_MAY_INHERIT_A_SIGNATURE = CLASS_KINDS | {OpKind.INSTANCE}


def bearing_on_public(
    loader: Loader, old: Release, new: Release, ends: Mapping[str, Ends], inherited: Collection[str]
) -> dict[str, Ends]:
    """Comparing only these gives the same changes to public names and operators as all do."""
    kinds: dict[str, str | None] = {}
    chosen = set()
    for release in (old, new):
        for path in paced(ends):
            if row := loader.stored_row(release, path):
                kinds[path] = row.kind
                if row.public or row.kind in OPERATOR_KINDS:
                    chosen.add(path)
    states = loader.states([(release, path) for release in (old, new) for path in inherited])
    chosen |= {each.stored_at for each in states.values() if each.stored_at in ends}
    chosen = _with_aliases(ends, chosen)
    # What came or went may have moved from or to a namesake, or be an instance of what did.
    one_sided = {p for p, both in ends.items() if not all(both) and kinds[p] not in MEMBER_KINDS}
    names = set(map(short_name, chosen & one_sided)) | _classes_of(loader, ends, chosen, kinds)
    chosen |= _with_aliases(ends, {p for p in one_sided if short_name(p) in names})
    # An internal subclass is among the paths of its base's change.
    chosen |= {p for p, both in ends.items() if kinds[p] in _MAY_INHERIT_A_SIGNATURE and all(both)}
    owners = {parent(path) for path in chosen}
    while owners := owners - {""}:
        chosen |= ends.keys() & {*owners, *map(module_key, owners)}
        owners = set(map(parent, owners))
    return {path: ends[path] for path in chosen}


def _with_aliases(ends: Mapping[str, Ends], paths: set[str]) -> set[str]:
    digests = {digest for path in paths for end in ends[path] for digest in end}
    return {
        path
        for path, (before, after) in ends.items()
        if not (digests.isdisjoint(before) and digests.isdisjoint(after))
    }


def _classes_of(
    loader: Loader, ends: Mapping[str, Ends], paths: set[str], kinds: Mapping[str, str | None]
) -> set[str]:
    """The short names of the classes of those that are instances."""
    instances = (path for path in paths if kinds[path] == OpKind.INSTANCE)
    digests = {digest for path in instances for end in ends[path] for digest in end}
    loader.load_definitions(digests)
    return {short_name(loader.definition(digest).instance_of or "") for digest in digests}
