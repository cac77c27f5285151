"""The event that shows a change, in a source that still stands."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.compare import compare_definitions, compare_states
from catalog.model.changes.difference import ChangeKind, Difference
from catalog.model.log.inventory import Inventory, RecordedSnapshot, Release
from catalog.model.releases.presence import Presence, State
from catalog.query.loading.loader import Loader, ReleasePath

_What = tuple[str | None, ...]
_Compared = dict[object, set[_What]]
"""By a pair of states. An op has many changes, and the same state in many releases."""


class Question(NamedTuple):
    """All of a change that its evidence depends on."""

    project: str
    old: str
    new: str
    path: str
    what: _What

    @classmethod
    def of(cls, change: Change) -> "Question":
        ends = change.from_release, change.to_release
        return cls(change.project, *ends, change.path, _what(change.difference))


def evidence(
    loader: Loader, inventory: Inventory, questions: Collection[Question]
) -> dict[Question, int]:
    """By position: the event about the path in the release that made the change, else the one
    that recorded that release. A base's event is never cited: it may have been withdrawn."""
    lines = {each: _line(inventory, each) for each in questions}
    states = loader.states({(r, each.path) for each, line in lines.items() for r in line})
    compared: _Compared = {}
    makers = {each: _maker(each, line, states, compared) for each, line in lines.items()}
    entries = {
        each: states[release, each.path].stored_at
        or states[lines[each][0], each.path].stored_at
        or each.path
        for each, release in makers.items()
    }
    loader.load_paths([*entries.values(), *filter(None, (s.stored_at for s in states.values()))])
    loader.load_definitions(
        {digest for each, path in entries.items() for digest in loader.digests(makers[each], path)}
    )
    return {
        each: _position(loader, each, states, lines[each], makers[each], path)
        for each, path in entries.items()
    }


def _line(inventory: Inventory, question: Question) -> list[Release]:
    """From the old release to the new, through those between if one descends from the other."""
    project = inventory.projects[question.project]
    line = [question.new, *project.lineage.ancestors(question.new)]
    later = line[: line.index(question.old)] if question.old in line else [question.new]
    return [project.releases[version] for version in (question.old, *reversed(later))]


def _maker(
    question: Question,
    line: list[Release],
    states: Mapping[ReleasePath, State],
    compared: _Compared,
) -> Release:
    """The first release from which on the change has held."""
    old, *between, maker = line
    before = states[old, question.path]
    for release in reversed(between):
        state = states[release, question.path]
        pair = _identity(before), _identity(state)
        if pair not in compared:
            compared[pair] = set(map(_what, compare_states(before, state)))
        if question.what in compared[pair]:
            maker = release
        elif state.presence is not Presence.UNKNOWN:
            break
    return maker


def _identity(state: State) -> tuple[object, ...]:
    return id(state.definition), state.presence, state.stored_at, state.unsought


def _position(
    loader: Loader,
    question: Question,
    states: Mapping[ReleasePath, State],
    line: list[Release],
    release: Release,
    path: str,
) -> int:
    """In the source of `release` that has the op, or else is of the part that last had it."""

    def bearing(snapshot: RecordedSnapshot) -> tuple[bool, ...]:
        row = loader.row(snapshot, path)
        now = loader.definition(row.digest) if row and row.digest in digests else None
        found = compare_definitions(before.definition, now) if before.definition and now else []
        return (
            question.what in map(_what, found),
            bool(now),
            snapshot.source.part in held,
            bool(row),
            snapshot.coverage.covers(path),
        )

    before = states[line[0], question.path]
    held = _parts_that_held(loader, question.path, states, line[: line.index(release, 1)])
    digests, sources = loader.digests(release, path), release.snapshots
    source = max(sources, key=bearing) if len(sources) > 1 else sources[0]
    row = loader.row(source, path)
    return row.position if row and row.snapshot == source.position else source.position


def _parts_that_held(
    loader: Loader, path: str, states: Mapping[ReleasePath, State], earlier: list[Release]
) -> set[str | None]:
    """In the last of the releases that had the path."""
    for release in reversed(earlier):
        if stored_at := states[release, path].stored_at:
            rows = {each: loader.row(each, stored_at) for each in release.snapshots}
            return {each.source.part for each, row in rows.items() if row and row.digest}
    return set()


def _what(found: Difference) -> _What:
    if found.kind in (ChangeKind.OP_MOVED, ChangeKind.OP_REMOVED):
        return (ChangeKind.OP_REMOVED,)
    return found.kind, found.role, found.subject, found.before, found.after
