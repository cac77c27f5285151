"""Of the paths that differ between two releases, those that a public change can depend on."""

from collections.abc import Collection

from catalog.model.changes.rules.members import is_special
from catalog.model.ops.definition import CLASS_KINDS, MEMBER_KINDS, OPERATOR_KINDS, OpKind
from catalog.model.ops.paths import module_key, parent, short_name
from catalog.query.changes.stored import Differing
from catalog.query.loading.loader import Loader
from catalog.runtime.pacing import pace, paced
from catalog.store.read.rows import OpRow, term

_MAY_INHERIT_A_SIGNATURE = CLASS_KINDS | {OpKind.INSTANCE}


def bearing_on_public(
    loader: Loader, found: Differing, inherited: Collection[str], public_classes: Collection[str]
) -> Differing:
    """Comparing only these gives the same changes to public names and operators as all do.

    `inherited` are the members of private classes that public ones have.
    """
    public: set[str] = set(inherited)
    movable, members, classes = [], [], []
    # One pass, since there can be a hundred thousand rows and few are near each other in memory.
    for row in found.rows:
        if row.public or row.kind in OPERATOR_KINDS:
            public.add(row.path)
        if row.kind in MEMBER_KINDS:
            members.append(row)
        elif row.path in found.one_sided:
            movable.append(row)
        elif row.kind in _MAY_INHERIT_A_SIGNATURE:
            classes.append(row)
    chosen = _with_aliases(found.rows, public)
    # What came or went may have moved from or to a namesake, or be an instance of what did.
    names = {row.term for row in movable if row.path in chosen}
    names |= _classes_of(loader, movable, chosen)
    namesakes = {row.digest for row in movable if row.term in names}
    chosen |= {row.path for row in found.rows if row.digest in namesakes}
    chosen |= _sharing_signatures(loader, classes) | _overrides(members, found.one_sided, chosen)
    chosen |= _special_or_abstract(loader, members, found.one_sided, public_classes)
    owners = set(map(parent, chosen))
    while owners := owners - {""}:
        chosen |= {*owners, *map(module_key, owners)}
        owners = set(map(parent, owners))
    return found.only(chosen)


def _special_or_abstract(
    loader: Loader, members: list[OpRow], one_sided: set[str], public_classes: Collection[str]
) -> set[str]:
    """Return each path of the members that matter to a public class, whatever their names."""
    rows = [row for row in members if not row.public and parent(row.path) in public_classes]
    loader.load_definitions(row.digest or "" for row in rows)
    digests = {
        row.digest
        for row in rows
        if loader.definition(row.digest or "").abstract
        or (row.path in one_sided and is_special(row.path))
    }
    return {row.path for row in members if row.digest in digests}


def _with_aliases(rows: list[OpRow], paths: set[str]) -> set[str]:
    pace()
    digests = {row.digest for row in rows if row.path in paths}
    return {row.path for row in rows if row.digest in digests}


def _classes_of(loader: Loader, rows: list[OpRow], paths: set[str]) -> set[str]:
    """The terms of the classes of those that are instances."""
    digests = {r.digest or "" for r in rows if r.kind == OpKind.INSTANCE and r.path in paths}
    loader.load_definitions(digests)
    return {term(short_name(loader.definition(each).instance_of or "")) for each in digests}


def _sharing_signatures(loader: Loader, rows: list[OpRow]) -> set[str]:
    """A class and those that inherit its signature are paths of one change."""
    loader.load_definitions(row.digest or "" for row in rows)
    paths = set()
    for row in paced(rows):
        for signature in loader.definition(row.digest or "").signatures or ():
            if signature.inherited_from:
                paths |= {row.path, signature.inherited_from}
    return paths


def _overrides(members: list[OpRow], one_sided: set[str], chosen: set[str]) -> set[str]:
    """A class that stops or starts overriding a method may share the change of its base's."""
    names = {row.term for row in members if row.path in chosen}
    return {
        row.path
        for row in members
        if row.term in names and row.path in one_sided and parent(row.path) not in one_sided
    }
