"""A snapshot as digests, and the events that turn its base into it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from catalog.model.errors import BadInput
from catalog.model.log import validity
from catalog.model.log.encoding import canonical, encode, sha256
from catalog.model.log.events import EventType
from catalog.model.log.payloads import PathChanged, StoredEntry
from catalog.model.log.sharing import Manifest
from catalog.model.ops.definition import Definition
from catalog.model.ops.paths import is_module_key
from catalog.model.releases.presence import Presence, look_up
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import project_name
from catalog.store.write.appending import Draft


@dataclass(frozen=True)
class Digested:
    snapshot: Snapshot
    manifest: Manifest
    definitions: dict[str, Definition]
    bodies: dict[str, str]

    @cached_property
    def op_count(self) -> int:
        return len(self.manifest) - sum(map(is_module_key, self.manifest))


def digest(snapshot: Snapshot, earlier: Digested | None = None) -> Digested:
    """Most of a release equals the one before, so `earlier` spares checking and encoding it."""
    digested = Digested(replace(snapshot, project=project_name(snapshot.project)), {}, {}, {})
    earlier = earlier or Digested(snapshot, {}, {}, {})
    manifest, before = digested.manifest, earlier.manifest
    digests: dict[int, str] = {}
    try:
        validity.check_name("a project's name", digested.snapshot.project)
        validity.check_name("a release's version", snapshot.release)
        for path, (definition, public) in snapshot.entries.items():
            was, known = before.get(path), digests.get(id(definition))
            if known is None:
                if was and _is_same(earlier.definitions[was.digest], definition):
                    known, body = was.digest, earlier.bodies[was.digest]
                else:
                    known, body = _encoded(path, definition)
                digests[id(definition)] = known
                digested.definitions[known] = definition
                digested.bodies[known] = body
            if not was or was.digest != known or was.public != public:
                validity.check_name("each path", path)
                validity.check_kind(path, definition.kind)
                was = StoredEntry(known, public)
            manifest[path] = was
    except ValueError as error:
        raise BadInput(f"{snapshot.source.name} cannot be recorded: {error}") from error
    return digested


def _is_same(one: Definition, other: Definition) -> bool:
    # Python calls 1, 1.0 and True equal; JSON does not.
    return one == other and (not one.attributes or repr(one.attributes) == repr(other.attributes))


def _encoded(path: str, definition: Definition) -> tuple[str, str]:
    try:
        validity.check_facts(definition)
        if definition.attributes:
            # The one field whose content no type pins down; keys may be numbers, for one.
            body = encode(
                definition.changed(attributes=json.loads(canonical(definition.attributes)))
            )
            validity.definition(body)
        else:
            body = encode(definition)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"{path} has a value that cannot be stored: {error}") from error
    return sha256(body), body


def drafts(base: Manifest, stored: Manifest, new: Snapshot, position: int) -> Iterator[Draft]:
    """From what a base stores to what `new` does. `position` is that of its opening event."""
    for path in sorted(_differing(base, stored)):
        before, after = base.get(path), stored.get(path)
        yield Draft(_type(path, before, after, new), path, PathChanged(before, after, position))


def counts(base: Manifest, new: Digested) -> Counter[EventType]:
    """How many of all their paths differ in each way, stored or not."""
    return Counter(
        _type(path, base.get(path), new.manifest.get(path), new.snapshot)
        for path in _differing(base, new.manifest)
    )


def _differing(base: Manifest, new: Manifest) -> list[str]:
    changed = [path for path, entry in new.items() if base.get(path) != entry]
    return changed + [path for path in base if path not in new]


def _type(
    path: str, before: StoredEntry | None, after: StoredEntry | None, new: Snapshot
) -> EventType:
    if is_module_key(path):
        return EventType.MODULE_CHANGED
    if after:
        return EventType.OP_CHANGED if before else EventType.OP_ADDED
    is_absent = look_up(new, path).presence is Presence.ABSENT
    return EventType.OP_REMOVED if is_absent else EventType.OP_UNSEEN
