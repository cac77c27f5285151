"""Whether a place in the code is reached on one release, through guards, calls and imports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from catalog.check.code.codebase import Codebase
from catalog.check.code.idioms import ANYTHING, CALLED_BY_THE_FRAMEWORK
from catalog.check.code.terms import (
    Body,
    Branch,
    Catching,
    OwnClass,
    OwnFunction,
    OwnInstance,
    OwnModule,
    Place,
    Term,
)
from catalog.check.guards.attempts import IMPORT_ERRORS
from catalog.check.guards.evaluator import GuardEvaluator
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.symbols import only
from catalog.runtime.pacing import pace

_LONGEST_TRY = 5
_MOST_CALLERS = 200
"""Of a name that is read in more places than this, one is surely not guarded."""


class Level(IntEnum):
    NOT_RUN = 0
    GUARDED = 1
    """Behind a guard that cannot be evaluated."""
    INSISTED = 2
    """After such a guard, whose other way only raises."""
    RUNS = 3


class Reach(NamedTuple):
    level: Level = Level.RUNS
    caught: frozenset[str] = frozenset()
    """The exceptions that something handles."""


class _Local(NamedTuple):
    level: Level = Level.RUNS
    catchings: tuple[Catching, ...] = ()
    never: bool = False
    """On no release, as under `TYPE_CHECKING`."""


class EntryPoints:
    """For each body, the places that import, build or call it. With none, anyone may."""

    def __init__(self, codebase: Codebase, resolver: Resolver) -> None:
        self._codebase, self._resolver = codebase, resolver
        self._imports: dict[Body, list[Place]] = defaultdict(list)
        for dotted, place in codebase.imports:
            name, importer = "", place.body.module
            for part in dotted.split(".", 32):
                name = f"{name}.{part}" if name else part
                module = resolver.modules.find(name, importer.root)
                if module and not f"{importer.name}.".startswith(f"{name}."):
                    self._imports[module].append(place)
        self.of = cache(self._of)

    def _of(self, body: Body) -> list[Place]:
        if body.kept_in and not CALLED_BY_THE_FRAMEWORK.fullmatch(body.name):
            return [each for each in self._readers(body) if not _is_within(each, body)]
        return self._imports.get(body, [])

    def _readers(self, body: Body) -> Iterator[Place]:
        assert body.kept_in and body.defined_at
        yield from self._codebase.readers.get(body.kept_in, ())
        home, members = body.defined_at.body, self._codebase.member_readers.get(body.name, ())
        if isinstance(home, OwnModule | OwnClass) and len(members) <= _MOST_CALLERS:
            for owner, reader in members:
                if self._may_lead_to(owner, body):
                    readers = self._codebase.readers
                    yield from [reader] if isinstance(reader, Place) else readers.get(reader, ())
        elif members[_MOST_CALLERS:]:
            yield body.defined_at

    def _may_lead_to(self, owner: Term, body: Body) -> bool:
        symbol = only(self._resolver.meaning(owner))
        if symbol is None:
            return isinstance(body.defined_at and body.defined_at.body, OwnClass)
        if not isinstance(symbol, OwnModule | OwnClass | OwnInstance):
            return False
        member = self._resolver.own_member(symbol, body.name)
        return member is not None and any(e.symbol is body for e in self._resolver.meaning(member))


def _is_within(place: Place | None, body: Body) -> bool:
    while place and place.body is not body:
        place = place.body.defined_at
    return place is not None


class Reachability:
    def __init__(self, entry_points: EntryPoints, evaluators: Sequence[GuardEvaluator]) -> None:
        """`evaluators` are for a release's builds. A guard that they differ on is unknown."""
        self._entry_points, self._evaluators = entry_points, evaluators
        self._locals: dict[Place, _Local] = {}
        self._bodies: dict[Body, Reach] = {}
        self._dependents: dict[Body, dict[Body, None]] = defaultdict(dict)
        self._pending: dict[Body, None] = {}

    def __getitem__(self, place: Place) -> Reach:
        """Evaluates only the guards on the way there, since few places are ever asked about."""
        self._so_far(place.body)
        while self._pending:
            pace()
            unsettled, _ = self._pending.popitem()
            reach = self._of_body(unsettled)
            if _is_narrower(reach, self._bodies[unsettled]):
                self._bodies[unsettled] = reach
                self._pending |= self._dependents[unsettled]
        local, body = self._local(place), self._bodies[place.body]
        caught = body.caught.union(*(each.exceptions for each in local.catchings))
        if self._is_tried(place.body):
            caught |= ANYTHING
        return Reach(min(local.level, body.level), caught)

    def _is_tried(self, body: Body) -> bool:
        """A function of a few lines, called only where every error is caught."""
        if not isinstance(body, OwnFunction) or body.lines > _LONGEST_TRY or body.name == "main":
            return False
        stacks = (self._local(each).catchings for each in self._entry_points.of(body))
        caught = (any(each.exceptions & ANYTHING for each in stack) for stack in stacks)
        return next(caught, False) and all(caught)

    def _so_far(self, body: Body, dependent: Body | None = None) -> Reach:
        """A body is taken to run until all its entrances are found to be guarded."""
        if dependent:
            self._dependents[body][dependent] = None
        if body not in self._bodies:
            self._bodies[body], self._pending[body] = Reach(), None
        return self._bodies[body]

    def _of_body(self, body: Body) -> Reach:
        level, found = Level.RUNS, None
        if home := body.defined_at:
            level = min(self._local(home).level, self._so_far(home.body, body).level)
        for place in self._entry_points.of(body):
            local, outer = self._local(place), self._so_far(place.body, body)
            # A lazy package imports its modules only under `TYPE_CHECKING`.
            if local.never:
                continue
            # Catching everything around `main()` would hide a whole program.
            kept = (e.exceptions - (set() if e.falls_back else ANYTHING) for e in local.catchings)
            entered, caught = min(local.level, outer.level), outer.caught.union(*kept)
            if isinstance(body, OwnModule) and caught & (IMPORT_ERRORS | ANYTHING):
                entered = min(entered, Level.GUARDED)
            if found is None or found.level is Level.NOT_RUN:
                found = Reach(entered, caught)
            elif entered is not Level.NOT_RUN:
                found = Reach(max(found.level, entered), found.caught & caught)
            if found == Reach():
                break
        found = found or Reach()
        return found._replace(level=min(found.level, level))

    def _local(self, place: Place) -> _Local:
        return place.folded(self._locals, _Local(), self._after)

    def _after(self, local: _Local, place: Place) -> _Local:
        step = place.step
        if local.level is Level.NOT_RUN or step is None:
            return local
        if isinstance(step, Catching):
            stack = (*local.catchings, step) if step.exceptions else local.catchings[:-1]
            return local._replace(catchings=stack)
        truth, *others = (each.step(step) for each in self._evaluators)
        differs = any(each != truth for each in others)
        if truth.data is False and not differs:
            return local._replace(level=Level.NOT_RUN, never=not truth.by_release)
        if not (truth.is_unknown_guard or differs):
            return local
        if not (isinstance(step, Branch) and step.insisted):
            return local._replace(level=min(local.level, Level.GUARDED))
        # A module that raises cannot be used at all, so the guard protects nothing in it.
        in_module = isinstance(place.body, OwnModule)
        return local if in_module else local._replace(level=min(local.level, Level.INSISTED))


def _is_narrower(new: Reach, old: Reach) -> bool:
    return new.level < old.level or (new.level == old.level and new.caught > old.caught)
