"""Storing a member once, although its class has many paths.

The state of a class's other path has `members_at`. That path then has every member that is
stored directly below `members_at`, unless the snapshot stores another state for it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from catalog.model.log.payloads import StoredEntry
from catalog.model.ops.definition import CLASS_KINDS, OPERATOR_KINDS, Definition, OpKind
from catalog.model.ops.paths import is_module_key, parent

Manifest = dict[str, StoredEntry]
"""A snapshot's entries by path, with digests in place of definitions."""

_NEVER_SHARED = CLASS_KINDS | OPERATOR_KINDS | {OpKind.TOMBSTONE}
"""The read tables are searched for these by their kind, so they are stored at every path."""


class _State(Protocol):
    @property
    def members_at(self) -> str | None: ...


S = TypeVar("S", bound=_State)


def owner_of(path: str) -> str:
    """The path that would be the class, if this were a member. Empty if it cannot be one."""
    return "" if is_module_key(path) else parent(path)


def is_public_member(name: str, in_public_class: bool | None) -> bool:
    return bool(in_public_class) and not name.startswith("_")


def member_names(paths: Iterable[str], owners: Collection[str]) -> dict[str, list[str]]:
    """The names of the paths that lie directly below each owner."""
    names: dict[str, list[str]] = {owner: [] for owner in owners}
    for path in paths if names else ():
        owner, _, name = path.rpartition(".")
        if owner in names and owner_of(path):
            names[owner].append(name)
    return names


def shared_members(stored: Mapping[str, S]) -> Iterator[tuple[str, str, S, S]]:
    """(path, name, the class's state, the member's state) for each path that is not stored."""
    classes = {path: each.members_at for path, each in stored.items() if each.members_at}
    names = member_names(stored, set(classes.values()))
    for owner, home in classes.items():
        for name in names[home]:
            if (path := f"{owner}.{name}") not in stored:
                yield path, name, stored[owner], stored[f"{home}.{name}"]


def expanded(stored: Manifest) -> Manifest:
    """Every path of a snapshot, from those that are stored."""
    manifest = {
        path: StoredEntry(each.digest, each.public) if each.members_at else each
        for path, each in stored.items()
    }
    for path, name, owner, member in shared_members(stored):
        manifest[path] = StoredEntry(member.digest, is_public_member(name, owner.public))
    return manifest


def compacted(
    manifest: Manifest, definitions: Mapping[str, Definition], base: Manifest
) -> Manifest:
    """What to store, so that `expanded` gives `manifest` back. `base` is as it was stored."""
    homes = {d: each.defined_at for d, each in definitions.items() if each.kind in CLASS_KINDS}
    other_paths = defaultdict(list)
    for path, entry in manifest.items():
        home = homes.get(entry.digest, path)
        is_other = home != path and home in manifest and manifest[home].digest == entry.digest
        if is_other and owner_of(path):
            other_paths[home].append(path)
    in_base = member_names(base, {path for paths in other_paths.values() for path in paths})
    stored = dict(manifest)
    for home, names in member_names(manifest, other_paths).items():
        members = {name: manifest[f"{home}.{name}"].digest for name in names}
        shared = [name for name in names if definitions[members[name]].kind not in _NEVER_SHARED]
        for owner in other_paths[home]:
            # To drop the members that a base stores here would append an event for each.
            saves = (owner in base and base[owner].members_at) or (shared and not in_base[owner])
            if saves and all(f"{owner}.{name}" in manifest for name in names):
                stored[owner] = cls = manifest[owner]._replace(members_at=home)
                for name in shared:
                    path = f"{owner}.{name}"
                    if manifest[path] == (members[name], is_public_member(name, cls.public), None):
                        del stored[path]
    return stored
