"""Arranging a changelog's changes: sections, and runs of like changes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.ops.definition import OpKind
from catalog.model.ops.paths import container, is_namespace, parts, short_name
from catalog.reports.wording.changes import summary

LONG_RUN = 3
"""This many like changes are worth a shared line."""
WHOLE_OP_KINDS = (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED, ChangeKind.OP_MOVED)
ANNOTATIONS = "Type annotations"
_PARAMETERS = "New parameters and overloads"
_SAFE_TITLES = {
    ChangeKind.OP_ADDED: "Added",
    ChangeKind.OVERLOAD_ADDED: _PARAMETERS,
    ChangeKind.PARAMETER_ADDED: _PARAMETERS,
    ChangeKind.TARGET_ADDED: "New targets",
}
_OTHER = "Other compatible changes"
_NEW_PATHS = "New paths to existing ops"
_TITLES = [
    "Breaking",
    "Risky",
    *dict.fromkeys(_SAFE_TITLES.values()),
    _OTHER,
    _NEW_PATHS,
    ANNOTATIONS,
]


class Run(NamedTuple):
    """Changes to several ops that read alike, or a single change."""

    changes: list[Change]


class Group(NamedTuple):
    title: str
    runs: list[Run]


class Section(NamedTuple):
    title: str
    size: int
    groups: list[Group]


def sections(changes: Sequence[Change]) -> Iterator[Section]:
    """Worst first, and in each the operators before other API."""
    by_title = grouped(changes, _title)
    for title in _TITLES:
        if members := by_title.get(title):
            groups = [
                Group(name, runs)
                for name, operator in (("Operators", True), ("Other API", False))
                if (runs := _runs([each for each in members if each.operator is operator]))
            ]
            yield Section(title, len(members), groups)


def grouped(
    changes: Iterable[Change], key: Callable[[Change], Hashable]
) -> dict[Hashable, list[Change]]:
    groups: dict[Hashable, list[Change]] = defaultdict(list)
    for change in changes:
        groups[key(change)].append(change)
    return dict(groups)


def other_names(change: Change) -> list[str]:
    """Paths that changed alike under another name, which a reader would not find by this one."""
    names = {short_name(change.path)}
    others = []
    for path in change.paths[1 : change.public_paths]:
        if short_name(path) not in names:
            names.add(short_name(path))
            others.append(path)
    return others


def _title(change: Change) -> str:
    if change.severity is not Severity.SAFE:
        return change.severity.title()
    if change.kind is ChangeKind.OP_ADDED and change.elsewhere:
        return _NEW_PATHS
    typing = change.kind in (ChangeKind.TYPE_CHANGED, ChangeKind.RETURNS_CHANGED)
    if typing and change.definition.kind is not OpKind.SCHEMA:
        return ANNOTATIONS
    return _SAFE_TITLES.get(change.kind, _OTHER)


def _runs(changes: Sequence[Change]) -> list[Run]:
    """Changes within ops come before comings and goings; the shortest paths lead."""
    runs = []
    for alike in grouped(changes, _likeness).values():
        together = len(alike) >= LONG_RUN or alike[0].kind in WHOLE_OP_KINDS
        runs += [Run(alike)] if together else [Run([change]) for change in alike]

    def order(run: Run) -> tuple[object, ...]:
        first = run.changes[0]
        whole_op = first.kind in WHOLE_OP_KINDS
        place = container(first.path) if whole_op else first.path
        depth = 0 if is_namespace(place) else len(parts(place))
        later = first.kind is ChangeKind.OP_MOVED if whole_op else len(run.changes) > 1
        return whole_op, later, depth, place

    return sorted(runs, key=order)


def _likeness(change: Change) -> Hashable:
    if change.kind not in WHOLE_OP_KINDS:
        return summary(change), change.difference.verdict.callers
    places = change.path, change.elsewhere, change.difference.after
    return change.kind, change.definition.claim, *(abridged(each, change) for each in places)


def abridged(path: str | None, change: Change) -> str | None:
    """`torch.nn.*` for a path that ends in the changed op's own name: true of a whole run."""
    same_name = path and short_name(path) == short_name(change.path)
    return f"{container(path)}*" if path and same_name else path
