"""An event of the log in words."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catalog.model.log.events import Event, EventType
from catalog.model.log.inventory import RecordedSnapshot
from catalog.model.log.payloads import PathChanged, Payload
from catalog.model.ops.definition import Definition
from catalog.model.text import counted
from catalog.reports.wording.kinds import kind_name

_NOT_SET = "not set"


class StoredDifference(NamedTuple):
    field: str
    before: str
    after: str


def withdrawn(event: Event) -> str:
    return (
        f"{event.project} {event.release} was withdrawn by {event.actor} on "
        f"{event.recorded_at[:10]}: {event.reason}"
    )


def recorded(snapshot: RecordedSnapshot) -> str:
    extent = "" if snapshot.coverage.complete else " (in part)"
    return f"recorded {counted(snapshot.op_count, 'path')}{extent}"


def seen(snapshot: RecordedSnapshot) -> str:
    """`12 paths, the whole release`."""
    whole = snapshot.coverage.complete
    if snapshot.source.part:
        extent = "the whole part" if whole else "some of the part"
    else:
        extent = "the whole release" if whole else "part of the release"
    return f"{counted(snapshot.op_count, 'path')}, {extent}"


def undone(later: Event) -> str:
    return "since withdrawn" if later.type == EventType.RELEASE_WITHDRAWN else "since replaced"


def stored_kind(definition: Definition, public: bool) -> str:
    kind = f"{'public' if public else 'internal'} {kind_name(definition.kind)}"
    return f"{kind}, deprecated" if definition.deprecated else kind


def no_events(head: Event | None) -> str:
    return "No events match." if head else "The log is empty."


def stored_differences(data: Payload, bodies: Mapping[str, str]) -> list[StoredDifference]:
    """Field by field, so also what is no change to a caller: a file, a link, a module's names."""
    if not (isinstance(data, PathChanged) and data.before and data.after):
        return []
    old, new = (
        {"public": each.public, "members_at": each.members_at, **json.loads(bodies[each.digest])}
        for each in (data.before, data.after)
    )
    return list(_differences("", old, new))


def _differences(field: str, old: Any, new: Any) -> Iterator[StoredDifference]:
    if _text(old) == _text(new):
        return
    before, after = _members(old), _members(new)
    if before is not None and after is not None:
        for key in {**before, **after}:
            inner = f"{field} {key}".strip()
            yield from _differences(inner, before.get(key, ...), after.get(key, ...))
        if isinstance(old, list):
            yield from _reordering(field, list(before), list(after))
    elif isinstance(old, list) and isinstance(new, list) and any(ends := _only_in_one(old, new)):
        yield StoredDifference(f"{field} only here", *(", ".join(each) or "none" for each in ends))
        yield from _reordering(field, list(map(_text, old)), list(map(_text, new)))
    else:
        yield StoredDifference(field, _text(old), _text(new))


def _reordering(field: str, old: list[str], new: list[str]) -> Iterator[StoredDifference]:
    shared = {*old} & {*new}
    if [each for each in old if each in shared] != [each for each in new if each in shared]:
        yield StoredDifference(f"{field} order", ", ".join(old), ", ".join(new))


def _members(value: Any) -> dict[str, Any] | None:
    """A list of records goes by their names, or else by their numbers."""
    if isinstance(value, dict):
        return value
    if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
        return None
    named = {str(each.get("name", number)): each for number, each in enumerate(value, 1)}
    return named if len(named) == len(value) else None


def _only_in_one(old: list[Any], new: list[Any]) -> tuple[list[str], list[str]]:
    before, after = set(map(_text, old)), set(map(_text, new))
    return sorted(before - after), sorted(after - before)


def _text(value: Any) -> str:
    return _NOT_SET if value is ... else json.dumps(value, ensure_ascii=False)
