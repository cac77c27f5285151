"""What the log may hold. A hash shows that bytes are unaltered, not that they can be read.

Each function raises ValueError with the reason.
"""

from datetime import date, datetime
from typing import Any

from catalog.model.log.encoding import decode, decode_definition, encode
from catalog.model.log.events import Event, timestamp
from catalog.model.log.payloads import (
    Opening,
    ReleasesListed,
    ReleaseWithdrawn,
    SnapshotRecorded,
    read_opening,
)
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import LONGEST_NAME, is_module_key

DEEPEST_ATTRIBUTE = 128


def opening(event: Event) -> Opening:
    data = read_opening(event)
    if data.events < 0 or (data.events and not isinstance(data, SnapshotRecorded)):
        raise ValueError(f"{data.events} events cannot follow a {event.type}")
    if isinstance(data, ReleasesListed):
        if event.release:
            raise ValueError("a listing is of no one release")
        check_listing(data)
        return data
    check_name("the release", event.release)
    if not isinstance(data, ReleaseWithdrawn) and data.released_at is not None:
        check_time(data.released_at)
    return data


def check_listing(data: ReleasesListed) -> None:
    check_name("a listing's origin", data.origin)
    for version in (*(each.version for each in data.listed), *data.unlisted):
        check_name("a listed version", version)
    for day in (each.day for each in data.listed if each.day is not None):
        if date.fromisoformat(day).isoformat() != day:
            raise ValueError(f"{day!r} is not a day such as 2026-01-31")


def definition(body: str) -> Definition:
    found = _as_opcat_writes_it(body) or decode(body, Definition)
    check_facts(found)
    level: list[Any] = [found.attributes] if found.attributes else []
    for _ in range(DEEPEST_ATTRIBUTE):
        if not level:
            return found
        nested = (each for each in level if isinstance(each, (dict, list)))
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise ValueError(f"its attributes nest more than {DEEPEST_ATTRIBUTE} deep")


def _as_opcat_writes_it(body: str) -> Definition | None:
    """The quick test. Any other body is left to `decode`, which names the fault."""
    try:
        found = decode_definition(body)
        return found if encode(found) == body else None
    except (ValueError, RecursionError):
        return None


def check_facts(found: Definition) -> None:
    """What the types of its fields leave open."""
    for callee in found.calls or ():
        check_name("what it calls", callee)
    if found.calls and list(found.calls) != sorted(set(found.calls)):
        raise ValueError("what it calls must be sorted, and each named once")
    for dtypes in (found.dtypes or {}).values():
        if any(len(each) != len(dtypes.parameters) for each in dtypes.combinations):
            raise ValueError("a combination must have one dtype for each parameter")


def check_name(what: str, text: str | None) -> None:
    if not text or len(text) > LONGEST_NAME or not text.isprintable():
        shown = text and text[:80]
        raise ValueError(f"{what} must be 1 to {LONGEST_NAME} printable characters, not {shown!r}")


def check_reason(text: str | None) -> None:
    if text is not None and not "".join(text.split()).isprintable():
        raise ValueError("the reason must be printable text")


def check_kind(path: str, kind: OpKind) -> None:
    if is_module_key(path) != (kind is OpKind.MODULE):
        raise ValueError(f"{path} cannot be a {kind}: a module, and nothing else, is at NAME.*")


def check_time(text: str) -> None:
    if not text.endswith("Z") or timestamp(datetime.fromisoformat(text)) != text:
        raise ValueError(f"{text[:80]!r} is not a time such as 2026-01-31T14:00:00.000000Z")
