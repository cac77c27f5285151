"""From the states of paths in two releases to a list that shows each real change once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.model.changes.change import Change, identity
from catalog.model.changes.compare import compare_states
from catalog.model.changes.difference import ChangeKind, Difference
from catalog.model.ops.definition import (
    CLASS_KINDS,
    MEMBER_KINDS,
    OPERATOR_KINDS,
    Definition,
    OpKind,
)
from catalog.model.ops.paths import parts, short_name
from catalog.model.releases.presence import Presence, State

_COMING_AND_GOING = (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED)


class Side(NamedTuple):
    release: str
    states: Mapping[str, State]


class Sighting(NamedTuple):
    path: str
    state: State
    definition: Definition
    difference: Difference
    elsewhere: str | None = None


def net_changes(project: str, old: Side, new: Side, *, fold: bool = True) -> list[Change]:
    """Both sides hold the same paths, with every alias of a definition that came or went.

    `fold` leaves out what another change implies: the methods and instances of a class that came,
    went or changed, and the new paths of a move. One op's own history does not fold.
    """
    sightings = list(_sightings(old.states, new.states))
    whereabouts = _Whereabouts(old.states, new.states, sightings)
    if fold:
        sightings = [each for each in sightings if not whereabouts.implied(each)]
    groups: dict[object, list[Sighting]] = defaultdict(list)
    for sighting in map(whereabouts.explained, sightings):
        groups[identity(sighting.definition, sighting.difference)].append(sighting)
    changes = [_change(project, old, new, group, fold) for group in groups.values()]
    return sorted(changes, key=lambda change: change.path)


def publicity(path: str, state: State) -> tuple[bool, int, str]:
    """Sorts the most public path first."""
    return not state.public, len(parts(path)), path


def _sightings(old: Mapping[str, State], new: Mapping[str, State]) -> Iterator[Sighting]:
    compared: dict[tuple[int, int], list[Difference]] = {}
    for path in sorted(old):
        before, after = old[path], new[path]
        if Presence.UNKNOWN in (before.presence, after.presence):
            continue
        # Aliases share their definitions, and so the work of comparing them.
        pair = id(before.definition), id(after.definition)
        if pair not in compared:
            compared[pair] = compare_states(before, after)
        state = after if after.definition else before
        if state.definition:
            # A name that only stopped being exported is as public as it was.
            state = state._replace(public=before.public or after.public)
            for difference in compared[pair]:
                assert state.definition
                yield Sighting(path, state, state.definition, difference)


def _change(project: str, old: Side, new: Side, group: list[Sighting], fold: bool) -> Change:
    if fold:
        group = [each for each in group if each.definition.kind is not OpKind.INSTANCE] or group

    def rank(sighting: Sighting) -> tuple[object, ...]:
        hidden, *rest = publicity(sighting.path, sighting.state)
        return hidden, sighting.difference.owner is not None, *rest

    group = sorted(group, key=rank)
    head = group[0]
    # Overloads can change alike and yet matter differently.
    worst = min(group, key=lambda each: each.difference.verdict.severity.rank)
    return Change(
        project,
        old.release,
        new.release,
        tuple(dict.fromkeys(each.path for each in group)),
        head.definition,
        worst.difference,
        len({each.path for each in group if each.state.public}),
        head.elsewhere,
    )


class _Whereabouts:
    """Where else a definition is when one of its paths comes or goes."""

    def __init__(
        self, old: Mapping[str, State], new: Mapping[str, State], sightings: Sequence[Sighting]
    ) -> None:
        self._new = new
        self._exposed = {each.definition.defined_at for each in sightings if each.state.public}
        self._came_or_went = {
            (each.difference.kind, each.path): each.definition
            for each in sightings
            if each.difference.kind in _COMING_AND_GOING
        }
        self._lasting: dict[tuple[ChangeKind, str], str] = {}
        """The most public path that led to a definition before or after, and still does."""
        for path in sorted(new, key=lambda path: publicity(path, new[path])):
            before, after = old[path].definition, new[path].definition
            if before and after and new[path].stored_at == path and _same_op(before, after):
                self._lasting.setdefault((ChangeKind.OP_REMOVED, before.defined_at), path)
                self._lasting.setdefault((ChangeKind.OP_ADDED, after.defined_at), path)
        self._moves = dict(self._find_moves())
        self._arrivals = set(self._moves.values())

    def implied(self, sighting: Sighting) -> bool:
        kind, definition = sighting.difference.kind, sighting.definition
        if kind not in _COMING_AND_GOING:
            return False
        parent = self._came_or_went.get((kind, sighting.path.rpartition(".")[0]))
        if parent and parent.kind in CLASS_KINDS:
            return True
        if (kind, definition.instance_of) in self._came_or_went:
            # Unless the class itself lives on at another path.
            return (kind, definition.instance_of) not in self._lasting
        if kind is ChangeKind.OP_ADDED and definition.defined_at in self._arrivals:
            lasting = self._lasting.get((kind, definition.defined_at))
            if lasting is None or sighting.path == definition.defined_at:
                return True
            return len(parts(sighting.path)) > len(parts(lasting))
        return False

    def explained(self, sighting: Sighting) -> Sighting:
        kind, defined_at = sighting.difference.kind, sighting.definition.defined_at
        if kind not in _COMING_AND_GOING:
            return sighting
        lasting = self._lasting.get((kind, defined_at))
        # An internal path is no way to a function, but operators are used wherever they are.
        if lasting and (self._new[lasting].public or sighting.definition.kind in OPERATOR_KINDS):
            sighting = sighting._replace(elsewhere=lasting)
        if kind is ChangeKind.OP_REMOVED and defined_at in self._moves:
            move = sighting.difference._replace(
                kind=ChangeKind.OP_MOVED,
                before=defined_at,
                after=self._moves[defined_at],
                inferred=True,
            )
            return sighting._replace(difference=move)
        return sighting

    def _find_moves(self) -> Iterator[tuple[str, str]]:
        """(old place, new place): a lasting path says so, or one alike came as one went."""
        by_name: dict[tuple[ChangeKind, str], list[Definition]] = defaultdict(list)
        for (kind, path), definition in self._came_or_went.items():
            if path == definition.defined_at and definition.kind not in MEMBER_KINDS:
                by_name[kind, short_name(path)].append(definition)
        for (kind, name), gone in by_name.items():
            if kind is not ChangeKind.OP_REMOVED:
                continue
            come = by_name.get((ChangeKind.OP_ADDED, name), [])
            for definition in gone:
                lasting = self._lasting.get((kind, definition.defined_at))
                successor = self._new[lasting].definition if lasting else None
                if not successor and len(gone) == len(come) == 1:
                    successor = come[0] if self._took_over(definition, come[0]) else None
                if successor:
                    yield definition.defined_at, successor.defined_at

    def _took_over(self, gone: Definition, come: Definition) -> bool:
        """Alike, and no less public. Never a schema: `add.out` is not where `add.Tensor` went."""
        if gone.kind is not come.kind or gone.kind is OpKind.SCHEMA:
            return False
        if gone.defined_at in self._exposed and come.defined_at not in self._exposed:
            return False
        return gone.signatures is not None and _shapes(gone) == _shapes(come)


def _same_op(before: Definition, after: Definition) -> bool:
    return short_name(before.defined_at) == short_name(after.defined_at)


def _shapes(definition: Definition) -> set[tuple[str, str]]:
    return {(signature.role, signature.text) for signature in definition.signatures or ()}
