"""Of the paths that differ between two releases, those that a public change can depend on."""

from collections.abc import Collection

from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS, OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import module_key, parent, short_name
from catalog.model.pacing import pace, paced
from catalog.query.changes.stored import Differing
from catalog.query.loading.loader import Loader
from catalog.store.read.rows import OpRow, term

_MAY_INHERIT_A_SIGNATURE = CLASS_KINDS | {OpKind.INSTANCE}


def bearing_on_public(loader: Loader, found: Differing, inherited: Collection[str]) -> Differing:
    """Comparing only these gives the same changes to public names and operators as all do.

    `inherited` are the members of private classes that public ones have.
    """
    rows, one_sided = found.rows, found.one_sided
    public = {row.path for row in rows if row.public or row.kind in OPERATOR_KINDS}
    chosen = _with_aliases(rows, public.union(inherited))
    # What came or went may have moved from or to a namesake, or be an instance of what did.
    movable = [row for row in rows if row.path in one_sided and row.kind not in MEMBER_KINDS]
    names = {row.term for row in movable if row.path in chosen} | _classes_of(
        loader, movable, chosen
    )
    chosen |= _with_aliases(rows, {row.path for row in movable if row.term in names})
    chosen |= _sharing_signatures(loader, found) | _overrides(found, chosen)
    owners = set(map(parent, chosen))
    while owners := owners - {""}:
        chosen |= {*owners, *map(module_key, owners)}
        owners = set(map(parent, owners))
    return found.only(chosen)


def _with_aliases(rows: list[OpRow], paths: set[str]) -> set[str]:
    pace()
    digests = {row.digest for row in rows if row.path in paths}
    return {row.path for row in rows if row.digest in digests}


def _classes_of(loader: Loader, rows: list[OpRow], paths: set[str]) -> set[str]:
    """The terms of the classes of those that are instances."""
    digests = {r.digest or "" for r in rows if r.kind == OpKind.INSTANCE and r.path in paths}
    loader.load_definitions(digests)
    return {term(short_name(loader.definition(each).instance_of or "")) for each in digests}


def _sharing_signatures(loader: Loader, found: Differing) -> set[str]:
    """A class and those that inherit its signature are paths of one change."""
    rows = [
        row
        for row in found.rows
        if row.kind in _MAY_INHERIT_A_SIGNATURE and row.path not in found.one_sided
    ]
    loader.load_definitions(row.digest or "" for row in rows)
    paths = set()
    for row in paced(rows):
        for signature in loader.definition(row.digest or "").signatures or ():
            if signature.inherited_from:
                paths |= {row.path, signature.inherited_from}
    return paths


def _overrides(found: Differing, chosen: set[str]) -> set[str]:
    """A class that stops or starts overriding a method may share the change of its base's."""
    members = [row for row in found.rows if row.kind in MEMBER_KINDS]
    names = {row.term for row in members if row.path in chosen}
    return {
        row.path
        for row in members
        if row.term in names
        and row.path in found.one_sided
        and parent(row.path) not in found.one_sided
    }
