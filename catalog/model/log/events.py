"""The log's events and their hash chain. This is the stored format: see docs/audit.md."""

from datetime import UTC, datetime
from enum import StrEnum
from json.encoder import encode_basestring_ascii
from typing import NamedTuple

from catalog.model.log.encoding import sha256

FORMAT_VERSION = 2


class EventType(StrEnum):
    SNAPSHOT_RECORDED = "SNAPSHOT_RECORDED"
    RELEASE_DATED = "RELEASE_DATED"
    RELEASE_WITHDRAWN = "RELEASE_WITHDRAWN"
    # These follow a SNAPSHOT_RECORDED, and say how it differs from its base.
    OP_ADDED = "OP_ADDED"
    OP_CHANGED = "OP_CHANGED"
    OP_REMOVED = "OP_REMOVED"
    OP_UNSEEN = "OP_UNSEEN"
    """No removal: the source cannot tell, or the path is now only inherited or imported."""
    MODULE_CHANGED = "MODULE_CHANGED"


OPENING_TYPES = frozenset(
    {EventType.SNAPSHOT_RECORDED, EventType.RELEASE_DATED, EventType.RELEASE_WITHDRAWN}
)
"""Each opens an act: a run of events that is appended whole or not at all."""


class Event(NamedTuple):
    position: int
    format_version: int
    type: str
    project: str
    release: str
    op: str | None
    data: str
    """Canonical JSON."""
    recorded_at: str
    actor: str
    reason: str | None
    previous_hash: str | None
    hash: str = ""

    def canonical(self) -> str:
        """What is hashed: `encoding.canonical` of all fields but `hash`, spelled out for speed."""
        return (
            f'{{"actor":{_json(self.actor)},"data":{self.data},'
            f'"format_version":{self.format_version},"op":{_json(self.op)},'
            f'"position":{self.position},"previous_hash":{_json(self.previous_hash)},'
            f'"project":{_json(self.project)},"reason":{_json(self.reason)},'
            f'"recorded_at":{_json(self.recorded_at)},"release":{_json(self.release)},'
            f'"type":{_json(self.type)}}}'
        )

    def sealed(self) -> "Event":
        return Event(*self[:-1], sha256(self.canonical()))


class Checkpoint(NamedTuple):
    """Stands for the whole log up to its position."""

    position: int
    hash: str

    def __str__(self) -> str:
        return f"{self.position}:{self.hash}"


def timestamp(moment: datetime) -> str:
    """UTC and of fixed width, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def _json(text: str | None) -> str:
    return "null" if text is None else encode_basestring_ascii(text)
