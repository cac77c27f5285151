"""Reading the log itself."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple

from catalog.model.log.events import Event, timestamp
from catalog.model.log.payloads import PathChanged, Payload, payload
from catalog.model.ops.aliases import meanings
from catalog.model.ops.paths import written_path
from catalog.model.releases.versions import project_name, version_key
from catalog.query.loading.caches import ActSpan
from catalog.query.loading.loader import Loader
from catalog.query.names import paths_ending_in, plausible
from catalog.store.read import queries


class EventFilter(NamedTuple):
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
            and (self.release is None or version_key(self.release) == version_key(opening.release))
            and self.actor in (None, opening.actor)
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


def select_events(loader: Loader, acts: Sequence[ActSpan], chosen: EventFilter) -> LogSelection:
    admitted = {a.opening.position: a.last_position for a in acts if chosen.admits(a.opening)}
    if chosen.op is None:
        runs = admitted.items()
        return LogSelection([range(a, (a if chosen.openings_only else b) + 1) for a, b in runs])
    names = [name for name in (chosen.op, *meanings(chosen.op)) if plausible(name)]
    paths = chain.from_iterable(paths_ending_in(loader, names).values())
    rows = [row for path in paths for row in loader.rows(path) if row.snapshot in admitted]
    # A whole path stands for itself alone, but only in the project that has it.
    whole = {row.project for row in rows if written_path(row.path) in names}
    rows = [row for row in rows if row.project not in whole or written_path(row.path) in names]
    positions = {row.snapshot if chosen.openings_only else row.position for row in rows}
    return LogSelection([range(position, position + 1) for position in sorted(positions)])


def event_bodies(loader: Loader, events: Collection[Event]) -> dict[Event, dict[str, str]]:
    """For each event, the stored definitions that it names, by digest."""
    digests = {event: _digests(payload(event)) for event in events}
    wanted = set(chain.from_iterable(digests.values()))
    bodies = queries.bodies(loader.connection, wanted) if wanted else {}
    return {event: {digest: bodies[digest] for digest in own} for event, own in digests.items()}


def _digests(data: Payload) -> list[str]:
    ends = (data.before, data.after) if isinstance(data, PathChanged) else ()
    return [each.digest for each in ends if each]
