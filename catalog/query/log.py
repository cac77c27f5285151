"""Reading the log itself."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple

from catalog.model.errors import NotFound
from catalog.model.log.events import Event, EventType, timestamp
from catalog.model.log.payloads import (
    PathChanged,
    Payload,
    ReleaseWithdrawn,
    SnapshotRecorded,
    payload,
)
from catalog.model.ops.paths import ends_in, parent, parts, short_name, written_path
from catalog.model.releases.versions import project_name, version_key
from catalog.query.loading.caches import ActSpan
from catalog.query.loading.loader import Loader
from catalog.query.names import paths_ending_in, plausible, spellings
from catalog.query.ops import Op, Timeline
from catalog.store.read import queries
from catalog.store.read.rows import OpRow, term

_MOST_PARTS = 12


class NoLongerRecorded(NotFound):
    """Only a withdrawn or replaced source had the op. `event` took that source away."""

    def __init__(self, name: str, event: Event) -> None:
        withdrawn = event.type == EventType.RELEASE_WITHDRAWN
        release = f"{event.project} {event.release}"
        super().__init__(
            f"{name} was in {release if withdrawn else f'a source of {release}'}, which was "
            f"{'withdrawn' if withdrawn else 'replaced'} by {event.actor} on "
            f"{event.recorded_at[:10]} (event {event.position}): {event.reason}"
        )
        self.event = event


class EventFilter(NamedTuple):
    """Names may be in any case."""

    project: str | None = None
    release: str | None = None
    op: str | None = None
    """A path, or the end of one."""
    actor: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    openings_only: bool = False
    """Only the event that opens each ingest, withdrawal or change of date."""

    def admits(self, opening: Event) -> bool:
        """All but `op` are the same for every event of an act."""
        return (
            (self.project is None or project_name(self.project) == project_name(opening.project))
            and (
                self.release is None
                or version_key(self.release.casefold()) == version_key(opening.release.casefold())
            )
            and (self.actor is None or self.actor.casefold() == opening.actor.casefold())
            and (self.since is None or opening.recorded_at >= timestamp(self.since))
            and (self.until is None or opening.recorded_at <= timestamp(self.until))
        )


class LogSelection(NamedTuple):
    """Positions in the log, as runs: counting and paging them reads no event."""

    runs: Sequence[range]

    @property
    def total(self) -> int:
        return sum(map(len, self.runs))

    def after(self, position: int, most: int) -> list[int]:
        later = (range(max(run.start, position + 1), run.stop) for run in self.runs)
        return list(islice(chain.from_iterable(later), most))

    def before(self, position: int, most: int) -> list[int]:
        """Newest first."""
        earlier = (range(run.start, min(run.stop, position))[::-1] for run in self.runs[::-1])
        return list(islice(chain.from_iterable(earlier), most))


def select_events(
    loader: Loader,
    acts: Sequence[ActSpan],
    chosen: EventFilter,
    behind: Callable[[str], Iterable[int]],
) -> LogSelection:
    """`behind` gives the events that the answers about a name rest on, wherever it is stored."""
    runs = _runs(acts, chosen)
    if chosen.op is None:
        return LogSelection([run[:1] for run in runs] if chosen.openings_only else runs)

    of_project = _runs(acts, EventFilter(chosen.project))

    def about(names: Collection[str]) -> set[int]:
        found = {row.position for name in names for row in _rows_named(loader, name)}
        found.update(*map(behind, names))
        return {position for run in of_project for position in found if position in run}

    found = about([chosen.op]) or about(_in_stored_case(loader, spellings(chosen.op)) - {chosen.op})
    positions = {
        run.start if chosen.openings_only else each for run in runs for each in found if each in run
    }
    return LogSelection([range(position, position + 1) for position in sorted(positions)])


def storing_events(loader: Loader, op: Op, timeline: Timeline) -> set[int]:
    """Return the events that stored what the op leads to, which may be at a base class's path."""
    places = {version: state.stored_at for version, state in timeline.items() if state.stored_at}
    loader.load_paths(places.values())
    rows = (
        loader.row(snapshot, path)
        for version, path in places.items()
        for snapshot in op.project.releases[version].snapshots
    )
    return {row.position for row in rows if row and row.digest}


def undoings(acts: Sequence[ActSpan]) -> dict[int, Event]:
    """Return, by a snapshot's position, the event that withdrew or replaced it."""
    found: dict[int, Event] = {}
    for act in acts:
        match payload(act.opening):
            case ReleaseWithdrawn(snapshots=positions) | SnapshotRecorded(replaces=positions):
                found |= dict.fromkeys(positions, act.opening)
    return found


def undoing_of(
    loader: Loader, undone: Mapping[int, Event], name: str, project: str | None
) -> Event | None:
    """Return the latest event that took away a source which had an op of this name."""
    rows = _rows_named(loader, name) if undone else []
    events = (undone[row.snapshot] for row in rows if row.digest and row.snapshot in undone)
    return max(filter(EventFilter(project).admits, events), default=None)


def _runs(acts: Sequence[ActSpan], chosen: EventFilter) -> list[range]:
    admitted = (act for act in acts if chosen.admits(act.opening))
    return [range(act.opening.position, act.last_position + 1) for act in admitted]


def _rows_named(loader: Loader, name: str) -> list[OpRow]:
    names = list(filter(plausible, spellings(name)))
    paths = chain.from_iterable(paths_ending_in(loader, names).values())
    rows = [row for path in paths for row in loader.rows(path)]
    # A whole path stands for itself alone, but only in the project that has it.
    whole = {row.project for row in rows if written_path(row.path) in names}
    return [row for row in rows if row.project not in whole or written_path(row.path) in names]


def _in_stored_case(loader: Loader, names: Iterable[str]) -> set[str]:
    """Return the names as stored paths spell them. An inherited member is respelt part by part."""
    found = set()
    for name in filter(plausible, names):
        terms = {term(part) for part in parts(name)[-2:]}
        paths = {written_path(r.path) for r in queries.rows_with_terms(loader.connection, terms)}
        whole = {
            path[(start := path.lower().rindex(name.lower())) : start + len(name)]
            for path in paths
            if ends_in(path.lower(), name.lower())
        }
        members = {
            each for each in map(short_name, paths) if each.lower() == short_name(name).lower()
        }
        shallow = len(parts(name)) <= _MOST_PARTS
        owners = (
            _in_stored_case(loader, [parent(name)]) if members and shallow and not whole else ()
        )
        found |= whole | {f"{owner}.{member}" for owner in owners for member in members}
    return found


def event_bodies(loader: Loader, events: Collection[Event]) -> dict[Event, dict[str, str]]:
    """For each event, the stored definitions that it names, by digest."""
    digests = {event: _digests(payload(event)) for event in events}
    wanted = set(chain.from_iterable(digests.values()))
    bodies = queries.bodies(loader.connection, wanted) if wanted else {}
    return {event: {digest: bodies[digest] for digest in own} for event, own in digests.items()}


def _digests(data: Payload) -> list[str]:
    ends = (data.before, data.after) if isinstance(data, PathChanged) else ()
    return [each.digest for each in ends if each]
