"""What format 1 may hold. A hash shows that bytes are unaltered, not that they can be read.

Each function raises ValueError with the reason.
"""

import json
import re
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from catalog.model.log.encoding import canonical
from catalog.model.log.events import EventType, StoredEntry, timestamp
from catalog.model.ops.definition import Claim, OpKind
from catalog.model.ops.paths import is_module_key
from catalog.model.ops.signature import ParameterKind, SignatureRole
from catalog.store.db.tables import LONGEST_NAME

DEEPEST_ATTRIBUTE = 128
_STATE = r'(?:null|\{"definition":"([0-9a-f]{64})","public":(true|false)\})'
_OP_DATA = re.compile(rf'\{{"after":{_STATE},"before":{_STATE},"snapshot":([1-9][0-9]{{0,18}})\}}')


class _Shape(Struct, forbid_unknown_fields=True, gc=False):
    pass


class _Source(_Shape):
    name: str
    sha256: str | None
    reader: str
    reader_version: int
    digest_verified: bool
    build: str | None
    warnings: list[str]


class SnapshotRecorded(_Shape):
    events: int
    source: _Source
    coverage: dict[str, bool]
    released_at: str | None
    base: int | None
    replaces: list[int]
    ops: int


class ReleaseDated(_Shape):
    events: int
    released_at: str


class ReleaseWithdrawn(_Shape):
    events: int
    snapshots: list[int]


Opening = SnapshotRecorded | ReleaseDated | ReleaseWithdrawn
_OPENINGS: dict[str, type[Opening]] = {
    EventType.SNAPSHOT_RECORDED: SnapshotRecorded,
    EventType.RELEASE_DATED: ReleaseDated,
    EventType.RELEASE_WITHDRAWN: ReleaseWithdrawn,
}


class _Parameter(_Shape):
    name: str
    kind: ParameterKind = ParameterKind.POSITIONAL_OR_KEYWORD
    default: str | None = None
    type: str | None = None
    mutated: bool = False


class _Signature(_Shape):
    role: SignatureRole
    parameters: list[_Parameter]
    returns: str | None = None
    inherited_from: str | None = None
    documented: bool = False


class DefinitionShape(_Shape):
    kind: OpKind
    defined_at: str
    file: str | None = None
    signatures: list[_Signature] | None = None
    unknown_roles: tuple[SignatureRole, ...] = ()
    deprecated: bool | None = None
    targets: list[str] | None = None
    attributes: dict[str, Any] | None = None
    claim: Claim = Claim.DEFINED
    instance_of: str | None = None
    bases: list[str] | None = None
    mro: tuple[str, ...] = ()
    names: dict[str, str | None] = {}
    open: bool = False


def opening_data(kind: str, text: str) -> Opening:
    if kind not in _OPENINGS:
        raise ValueError(f"an act cannot open with an event of type {kind[:80]}")
    data: Opening = msgspec.convert(_canonical_json(text), _OPENINGS[kind])
    if data.events < 0 or (data.events and not isinstance(data, SnapshotRecorded)):
        raise ValueError(f"{data.events} events cannot follow a {kind}")
    if not isinstance(data, ReleaseWithdrawn) and data.released_at is not None:
        check_time(data.released_at)
    return data


def op_data(text: str) -> tuple[StoredEntry | None, StoredEntry | None, int]:
    """The states before and after, and the position of the snapshot."""
    match = _OP_DATA.fullmatch(text)
    if match is None:
        raise ValueError("its data is not that of an event about a path")
    after, is_public, before, was_public, snapshot = match.groups()
    return (
        StoredEntry(before, was_public == "true") if before else None,
        StoredEntry(after, is_public == "true") if after else None,
        int(snapshot),
    )


def definition(body: str) -> DefinitionShape:
    found = msgspec.convert(_canonical_json(body), DefinitionShape)
    level: list[Any] = [found.attributes] if found.attributes else []
    for _ in range(DEEPEST_ATTRIBUTE):
        if not level:
            return found
        nested = (each for each in level if isinstance(each, (dict, list)))
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise ValueError(f"its attributes nest more than {DEEPEST_ATTRIBUTE} deep")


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


def _canonical_json(text: str) -> Any:
    try:
        value = json.loads(text)
        if canonical(value) == text:
            return value
    except (ValueError, RecursionError):
        pass
    raise ValueError("it is not canonical JSON")
