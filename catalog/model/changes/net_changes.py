"""From the states of paths in two releases to a list that shows each real change once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from catalog.model.changes.change import Change, identity
from catalog.model.changes.compare import compare_states
from catalog.model.changes.difference import MAY_BE_INHERITED, Difference
from catalog.model.changes.moves import Moves, Sighting, publicity
from catalog.model.changes.rules import members
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import parent
from catalog.model.releases.presence import State


class Side(NamedTuple):
    release: str
    states: Mapping[str, State]
    doubtful: Collection[str] = frozenset()
    """Members given as ABSENT, although a base in another package may have them."""
    classes: Mapping[str, State] = {}
    """By path, those of the members that `members.concerns_its_class`."""


def net_changes(project: str, old: Side, new: Side, *, fold: bool = True) -> list[Change]:
    """Both sides hold the same paths, with every alias of a definition that came or went.

    `fold` leaves out what another change implies: what is in a module or a class that came or
    went, a class's instances, and the new paths of a move. One op's own history does not fold.
    """
    sightings = list(_sightings(old, new))
    moves = Moves(old.states, new.states, sightings)
    if fold:
        sightings = moves.folded(sightings)
    groups: dict[object, list[Sighting]] = defaultdict(list)
    for sighting in map(moves.explained, sightings):
        groups[identity(sighting.definition, sighting.difference)].append(sighting)
    changes = [
        _change(project, old, new, _without_instances(group) if fold else group)
        for group in groups.values()
    ]
    return sorted(changes, key=attrgetter("path"))


def _sightings(old: Side, new: Side) -> Iterator[Sighting]:
    compared: dict[tuple[int, int], list[Difference]] = {}
    for path in sorted(old.states):
        before, after = old.states[path], new.states[path]
        definition = after.definition or before.definition
        if definition is None or before.definition is after.definition:
            continue
        if before.definition and after.definition and before.unsought == after.unsought:
            # Aliases share their definitions, and so the work of comparing them.
            pair = id(before.definition), id(after.definition)
            if pair not in compared:
                compared[pair] = compare_states(before, after)
            differences = compared[pair]
        else:
            differences = compare_states(before, after)
        for difference in differences:
            # A name that only stopped being exported is as public as it was.
            public = bool(before.public or after.public)
            owner = old.classes.get(parent(path)) if old.classes else None
            lasts = owner and owner.definition and new.classes[parent(path)].definition
            if owner and lasts and (verdict := members.judge(path, definition, difference)):
                difference = difference._replace(verdict=verdict)
                public = public or bool(owner.public)
            if path in new.doubtful:
                difference = difference._replace(verdict=MAY_BE_INHERITED)
            yield Sighting(path, public, definition, difference)


def _without_instances(group: list[Sighting]) -> list[Sighting]:
    """They change with their class, which speaks for them unless it is less public."""
    if len(group) == 1:
        return group
    classes = [each for each in group if each.definition.kind is not OpKind.INSTANCE]
    hides_them = any(each.public for each in group) and not any(each.public for each in classes)
    return classes if classes and not hides_them else group


def _change(project: str, old: Side, new: Side, group: list[Sighting]) -> Change:
    head = worst = group[0]
    paths: tuple[str, ...] = (head.path,)
    public = int(head.public)
    if len(group) > 1:
        group = sorted(group, key=_rank)
        head = group[0]
        # Overloads can change alike and yet matter differently.
        worst = min(group, key=lambda each: each.difference.verdict.severity.rank)
        paths = tuple(dict.fromkeys(each.path for each in group))
        public = len({each.path for each in group if each.public and not each.enclosed})
    return Change(
        project,
        old.release,
        new.release,
        paths,
        head.definition,
        worst.difference,
        public,
        head.elsewhere,
        head.contents,
    )


def _rank(sighting: Sighting) -> tuple[object, ...]:
    hidden, *rest = publicity(sighting.path, sighting.public)
    return sighting.enclosed, hidden, sighting.difference.owner is not None, *rest
