"""The log's events and their hash chain. This is the stored format: see docs/reference/log.md."""

from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from json.encoder import encode_basestring_ascii
from typing import NamedTuple

from catalog.model.log.encoding import sha256

FORMAT_VERSION = 3


class EventType(StrEnum):
    SNAPSHOT_RECORDED = "SNAPSHOT_RECORDED"
    RELEASE_DATED = "RELEASE_DATED"
    RELEASE_WITHDRAWN = "RELEASE_WITHDRAWN"
    RELEASES_LISTED = "RELEASES_LISTED"
    """About a whole project, so its `release` is empty."""
    # These follow a SNAPSHOT_RECORDED, and say how it differs from its base.
    OP_ADDED = "OP_ADDED"
    OP_CHANGED = "OP_CHANGED"
    OP_REMOVED = "OP_REMOVED"
    OP_UNSEEN = "OP_UNSEEN"
    """No removal: the source cannot tell, or the path is now only inherited or imported."""
    MODULE_CHANGED = "MODULE_CHANGED"


OPENING_TYPES = frozenset(
    {
        EventType.SNAPSHOT_RECORDED,
        EventType.RELEASE_DATED,
        EventType.RELEASE_WITHDRAWN,
        EventType.RELEASES_LISTED,
    }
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
        position, version, kind, project, release, op, data, time, actor, reason, previous, _ = self
        start, end = _shared_fields(actor, project, reason, time, release, kind)
        return (
            f'{start}{data},"format_version":{version},"op":{_json(op)},'
            f'"position":{position},"previous_hash":{_json(previous)},{end}'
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


@lru_cache(maxsize=64)
def _shared_fields(
    actor: str, project: str, reason: str | None, time: str, release: str, kind: str
) -> tuple[str, str]:
    """The start and the end of the hashed bytes, which the events of an act have in common."""
    return (
        f'{{"actor":{_json(actor)},"data":',
        f'"project":{_json(project)},"reason":{_json(reason)},"recorded_at":{_json(time)},'
        f'"release":{_json(release)},"type":{_json(kind)}}}',
    )


def _json(text: str | None) -> str:
    return "null" if text is None else encode_basestring_ascii(text)
