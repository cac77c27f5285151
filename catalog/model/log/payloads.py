"""What each type of event says, and reading that by the event's format version."""

import json
import re
from typing import NamedTuple

from catalog.model.errors import DatabaseUnusable
from catalog.model.log.encoding import canonical, decode, encode
from catalog.model.log.events import FORMAT_VERSION, Event, EventType
from catalog.model.releases.coverage import Fact
from catalog.model.releases.listing import ListedRelease
from catalog.model.releases.snapshot import Pairings, Source
from catalog.model.value import Value


class SnapshotRecorded(Value, frozen=True):
    events: int
    """How many events follow, each about one path."""
    source: Source
    coverage: dict[str, bool]
    released_at: str | None
    base: int | None
    replaces: tuple[int, ...]
    ops: int
    sought: tuple[Fact, ...] = ()
    requires: tuple[str, ...] | None = None
    pairings: Pairings | None = None
    requires_python: str | None = None


class ReleaseDated(Value, frozen=True):
    events: int
    released_at: str


class ReleaseWithdrawn(Value, frozen=True):
    events: int
    snapshots: tuple[int, ...]


class ReleasesListed(Value, frozen=True):
    """How what an index or a repository lists differs from what it listed before."""

    events: int
    origin: str
    listed: tuple[ListedRelease, ...]
    """Those that are new, or whose day or yanking changed."""
    unlisted: tuple[str, ...] = ()


class StoredEntry(NamedTuple):
    """A path's state in the log: the digest of its definition, and whether the path is public."""

    digest: str
    public: bool
    members_at: str | None = None
    """For another path of a class: the path below which its members are stored."""


class PathChanged(NamedTuple):
    before: StoredEntry | None
    after: StoredEntry | None
    snapshot: int
    """The position of the event that opens the act."""


Opening = SnapshotRecorded | ReleaseDated | ReleaseWithdrawn | ReleasesListed
Payload = Opening | PathChanged

_FORMAT_1: dict[str, type[Opening]] = {
    EventType.SNAPSHOT_RECORDED: SnapshotRecorded,
    EventType.RELEASE_DATED: ReleaseDated,
    EventType.RELEASE_WITHDRAWN: ReleaseWithdrawn,
}
# Later formats only add fields, whose defaults say what an older one meant by its silence.
_OPENINGS = {
    1: _FORMAT_1,
    2: _FORMAT_1,
    3: {**_FORMAT_1, EventType.RELEASES_LISTED: ReleasesListed},
}
"""By format version and type."""

# Nearly every event is about a path, so that payload is spelt out for speed.
_TEXT = r'"(?:[ !#-\[\]-~]|\\["\\]|\\u[0-9a-f]{4})+"'
_ENTRY = (
    rf'(?:null|\{{"definition":"([0-9a-f]{{64}})",(?:"members_at":({_TEXT}),)?'
    r'"public":(true|false)\})'
)
_PATH_CHANGED = re.compile(
    rf'\{{"after":{_ENTRY},"before":{_ENTRY},"snapshot":([1-9][0-9]{{0,18}})\}}'
)


def refuse_newer(format_version: int, position: int) -> None:
    if format_version > FORMAT_VERSION:
        raise DatabaseUnusable(
            f"event {position} has format {format_version}, written by a newer opcat; upgrade opcat"
        )


def payload(event: Event) -> Payload:
    """For answering: an event that cannot be read makes the catalog unusable."""
    refuse_newer(event.format_version, event.position)
    try:
        return read_opening(event) if event.op is None else read_path_change(event)
    except ValueError as error:
        raise DatabaseUnusable(
            f"event {event.position} cannot be read: {error}; run `opcat verify`"
        ) from None


def read_opening(event: Event) -> Opening:
    """Raises ValueError with the reason."""
    types = _OPENINGS.get(event.format_version)
    if types is None:
        raise ValueError(f"there is no format {event.format_version}")
    if event.type not in types:
        raise ValueError(f"a transaction cannot open with an event of type {event.type[:80]}")
    return decode(event.data, types[event.type])


def is_path_change(data: str) -> bool:
    return _PATH_CHANGED.fullmatch(data) is not None


def read_path_change(event: Event) -> PathChanged:
    """Raises ValueError with the reason."""
    match = _PATH_CHANGED.fullmatch(event.data)
    if match is None:
        raise ValueError("its data is not that of an event about a path")
    after, is_at, is_public, before, was_at, was_public, snapshot = match.groups()
    return PathChanged(
        StoredEntry(before, was_public == "true", was_at and _text(was_at)) if before else None,
        StoredEntry(after, is_public == "true", is_at and _text(is_at)) if after else None,
        int(snapshot),
    )


def _text(quoted: str) -> str:
    text: str = json.loads(quoted)
    if canonical(text) != quoted:
        raise ValueError("it is not canonical JSON")
    return text


def written(data: Payload) -> str:
    if not isinstance(data, PathChanged):
        return encode(data)
    before, after, snapshot = data
    return f'{{"after":{_entry(after)},"before":{_entry(before)},"snapshot":{snapshot}}}'


def _entry(entry: StoredEntry | None) -> str:
    if entry is None:
        return "null"
    members = f'"members_at":{canonical(entry.members_at)},' if entry.members_at else ""
    public = "true" if entry.public else "false"
    return f'{{"definition":"{entry.digest}",{members}"public":{public}}}'
