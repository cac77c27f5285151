"""The catalog as it stood at one position: every question that can be asked of it."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from catalog.frameworks.chips import current_name
from catalog.model.changes.change import Change, ChangeFilter
from catalog.model.changes.tally import Activity, Tally, tally
from catalog.model.errors import Ambiguous, Candidate, DatabaseUnusable, NotFound
from catalog.model.log.events import Event
from catalog.model.log.inventory import Inventory, Project, RecordedSnapshot, Release
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases import lifetime
from catalog.model.releases.lifetime import Lifetime
from catalog.model.releases.presence import State
from catalog.query import listing, log, names, ops, relatives
from catalog.query.changes.activity import activity
from catalog.query.changes.between import between
from catalog.query.changes.evidence import Question, evidence
from catalog.query.changes.histories import histories
from catalog.query.changes.kept import kept
from catalog.query.loading.caches import ActSpan, Comparison, fingerprint
from catalog.query.loading.loader import Loader, ReleasePath
from catalog.query.loading.memo import Batch
from catalog.query.loading.vocabulary import Vocabulary
from catalog.query.ops import Op, Timeline
from catalog.query.search import Hit, Wanted, hits, owners, suggestions
from catalog.store.read import queries, terms
from catalog.store.read.rows import OpRow, term

_OWNERS_NAMED = 3


class View:
    """Belongs to one request. Call `expect_*` with a page's rows before asking about each."""

    def __init__(self, loader: Loader, acts: Sequence[ActSpan]) -> None:
        self.loader = loader
        self.acts = acts
        self.position = acts[-1].last_position if acts else 0
        self._key = acts[-1].opening.hash if acts else ""
        self.inventory = loader.caches.inventories.obtain(
            self._key, lambda: Inventory((act.opening for act in acts), self.position)
        )
        self._undoings: dict[int, Event] | None = None
        self._states: Batch[ReleasePath, State] = Batch(loader.states)
        self._timelines: Batch[Op, Timeline] = Batch(lambda keys: ops.timelines(loader, keys))
        self._histories: Batch[Op, list[Change]] = Batch(self._load_histories)
        self._evidence: Batch[Question, int] = Batch(self._load_evidence)
        self._events: Batch[int, Event] = Batch(self._load_events)
        self._event_bodies: Batch[Event, dict[str, str]] = Batch(
            lambda keys: log.event_bodies(loader, keys)
        )

    def matches(self, name: str, project: str | None = None) -> list[Op]:
        """The best ops for a name; several on a tie. Raises NotFound, with suggestions."""
        projects = self.inventory.chosen(project)
        found = names.best_matches(self.loader, projects, name)
        found = found or names.classes_meant(self.loader, projects, name)
        if found:
            self.expect_ops(found)
            return found
        if undoing := log.undoing_of(self.loader, self.undoings, name, project):
            raise log.NoLongerRecorded(name, undoing)
        if not self.inventory.projects:
            raise NotFound("the catalog is empty: run `opcat ingest` first")
        near = _candidates(suggestions(self.loader, projects, name))
        paths = dict.fromkeys(each.path for each in near)  # projects can share a path
        hint = f"; did you mean {', '.join(paths)}?" if paths else ""
        if unsure := names.unsure_releases(self.loader, projects, name):
            raise NotFound(f"it is not known whether {name} exists: {_unshown(unsure)}{hint}", near)
        raise NotFound(f"no op is named {name[:200]} in {project or 'the catalog'}{hint}", near)

    def op(self, name: str, project: str | None = None) -> Op:
        first, *others = self.matches(name, project)
        if others:
            tied = _candidates([first, *others])
            listed = ", ".join(f"{each.path} ({each.project})" for each in tied[:20])
            raise Ambiguous(f"{name} could be {listed}; give more of the path, or a project", tied)
        return first

    def search(self, text: Wanted | str, project: str | None = None) -> list[Hit]:
        vocabulary = self.loader.caches.vocabularies.obtain(self._key, Vocabulary)
        return hits(self.loader, self.inventory.chosen(project), vocabulary, text)

    def expect_ops(self, expected: Collection[Op]) -> None:
        self._timelines.expect(expected)
        self._histories.expect(expected)

    def expect_timelines(self, expected: Iterable[Op]) -> None:
        self._timelines.expect(expected)

    def is_known_name(self, name: str) -> bool:
        """Return whether any op or parameter of the catalog has such a name."""
        kinds = (terms.NAMES, terms.PARAMETERS)
        return any(each.existing(self.loader.connection, [term(name)]) for each in kinds)

    def owners(self, path: str) -> list[Project]:
        """Return the projects that have the package with which a path begins."""
        return owners(self.loader, self.inventory.projects, path)

    def timeline(self, op: Op) -> Timeline:
        return self._timelines[op]

    def lifetime(self, op: Op) -> Lifetime | None:
        return lifetime.lifetime(op.project.lineage, lifetime.known_op(self.timeline(op)))

    def parameter(self, op: Op, name: str, role: SignatureRole | None = None) -> Lifetime | None:
        known = lifetime.known_parameter(self.timeline(op), name, role)
        return lifetime.lifetime(op.project.lineage, known)

    def target(self, op: Op, name: str) -> Lifetime | None:
        return lifetime.lifetime(op.project.lineage, lifetime.known_target(self.timeline(op), name))

    def parameter_names(self, op: Op) -> list[str]:
        """Every one that it ever had, those of the newest release first."""
        definitions = (s.definition for s in reversed(self.timeline(op).values()) if s.definition)
        signatures = (each for definition in definitions for each in definition.signatures or ())
        return list(dict.fromkeys(p.name for each in signatures for p in each.parameters))

    def target_names(self, op: Op) -> list[str]:
        definitions = (state.definition for state in self.timeline(op).values() if state.definition)
        return sorted(
            {current_name(target) for each in definitions for target in each.targets or ()}
        )

    def history(self, op: Op) -> list[Change]:
        return self._histories[op]

    def other_paths(self, op: Op, release: Release) -> list[relatives.Relative]:
        return relatives.other_paths(self.loader, op, release)

    def namesakes(self, op: Op) -> list[relatives.Relative]:
        return relatives.namesakes(self.loader, self.inventory.projects, op)

    def expect_states(self, places: Iterable[ReleasePath]) -> None:
        self._states.expect(places)

    def state(self, release: Release, path: str) -> State:
        """Of any path, inherited and imported ones too, or of a module by its `module_key`."""
        return self._states[release, path]

    def listings(
        self, releases: Collection[Release], chosen: listing.OpFilter
    ) -> dict[Release, list[OpRow]]:
        return listing.listings(self.loader, self.inventory, releases, chosen)

    def changes(self, old: Release, new: Release, chosen: ChangeFilter) -> list[Change]:
        """The net changes between any two releases of a project, by path."""
        return chosen.apply(self.comparison(old, new, internal=chosen.internal).changes)

    def comparison(self, old: Release, new: Release, *, internal: bool) -> Comparison:
        """Unless asked, it has the changes to internal API only where they are cheap to find."""
        return self.loader.caches.changes.obtain(
            (fingerprint(old), fingerprint(new), internal),
            lambda: (
                kept(self.loader.connection, old, new, internal=internal)
                or between(self.loader, self.inventory, old, new, internal=internal)
            ),
        )

    def tally(self, old: Release, new: Release) -> Tally:
        """Of all public names and operators."""
        partial = not (old.complete and new.complete)
        return self.loader.caches.tallies.obtain(
            (fingerprint(old), fingerprint(new)),
            lambda: tally(self.changes(old, new, ChangeFilter()), partial=partial),
        )

    def activity(self, project: Project) -> Activity:
        # A corrected date changes which release follows which.
        contents = map(fingerprint, project.releases.values())
        return self.loader.caches.activity.obtain(
            (*contents, *project.lineage.previous.values()),
            lambda: activity(self.loader, project, self.tally),
        )

    def expect_changes(self, expected: Collection[Change]) -> None:
        self._evidence.expect(map(Question.of, expected))
        self.expect_ops([Op(self.inventory.projects[each.project], each.path) for each in expected])

    def evidence(self, change: Change) -> Event:
        return self.event(self._evidence[Question.of(change)])

    def select_events(self, chosen: log.EventFilter) -> log.LogSelection:
        return log.select_events(self.loader, self.acts, chosen, self._events_behind)

    def _events_behind(self, name: str) -> Iterator[int]:
        found = names.best_matches(self.loader, self.inventory.projects, name)
        found = found or names.classes_meant(self.loader, self.inventory.projects, name)
        self.expect_ops(found)
        for op in found:
            yield from (self._evidence[Question.of(change)] for change in self.history(op))
            yield from log.storing_events(self.loader, op, self.timeline(op))

    @property
    def undoings(self) -> Mapping[int, Event]:
        """By a snapshot's position, the event that withdrew or replaced it."""
        if self._undoings is None:
            self._undoings = log.undoings(self.acts)
        return self._undoings

    def events(self, positions: Sequence[int]) -> list[Event]:
        self._events.expect(positions)
        return [self.event(position) for position in positions]

    def event(self, position: int) -> Event:
        """At a position from 1 to `self.position`."""
        return self._events[position]

    def event_bodies(self, event: Event) -> dict[str, str]:
        """The stored definitions that an event names, by digest."""
        return self._event_bodies[event]

    def snapshot_of(self, event: Event) -> RecordedSnapshot | None:
        """The snapshot that an event belongs to, which names its source."""
        index = bisect_left(self.acts, event.position, key=lambda act: act.last_position)
        return self.inventory.snapshots.get(self.acts[index].opening.position)

    def _load_histories(self, wanted: list[Op]) -> dict[Op, list[Change]]:
        self._timelines.expect(wanted)
        found = histories(self.loader, {op: self.timeline(op) for op in wanted})
        self._evidence.expect(Question.of(each) for history in found.values() for each in history)
        return found

    def _load_evidence(self, questions: list[Question]) -> dict[Question, int]:
        positions = evidence(self.loader, self.inventory, questions)
        self._events.expect(positions.values())
        return positions

    def _load_events(self, positions: list[int]) -> dict[int, Event]:
        found = queries.events_at(self.loader.connection, positions)
        if len(found) < len(positions):
            raise DatabaseUnusable("the log has lost an event; run `opcat verify`")
        self._event_bodies.expect(found)
        return {event.position: event for event in found}


def _candidates(found: Iterable[Op]) -> list[Candidate]:
    return [Candidate(op.project.name, op.path) for op in found]


def _unshown(unsure: Mapping[Op, Sequence[str]]) -> str:
    owners = (
        f"{op.path} ({op.project.name} {' to '.join(dict.fromkeys([versions[0], versions[-1]]))})"
        for op, versions in islice(unsure.items(), _OWNERS_NAMED)
    )
    return f"no source shows all the members of {' or '.join(owners)}"
