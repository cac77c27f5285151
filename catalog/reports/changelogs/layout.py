"""Arranging a changelog's changes: sections, and runs of like changes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import COMING_AND_GOING, TARGET_KINDS, ChangeKind, Severity
from catalog.model.ops.definition import MEMBER_KINDS, OpKind
from catalog.model.ops.paths import container, is_namespace, parent, parts, short_name
from catalog.reports.wording.changes import noun, shared_wording, summary

LONG_RUN = 3
"""This many like changes are worth a shared line."""
WHOLE_OP_KINDS = (
    ChangeKind.OP_ADDED,
    ChangeKind.OP_REMOVED,
    ChangeKind.OP_MOVED,
    ChangeKind.OP_DEPRECATED,
)
CAUSES = "Common causes"
REQUIREMENTS = "Requirements"
ANNOTATIONS = "Type annotations"
_REMOVED = "Removed"
_DEPRECATED = "Deprecated"
_PARAMETERS = "New parameters and overloads"
_SAFE_TITLES = {
    ChangeKind.OP_ADDED: "Added",
    ChangeKind.OVERLOAD_ADDED: _PARAMETERS,
    ChangeKind.PARAMETER_ADDED: _PARAMETERS,
    ChangeKind.TARGET_ADDED: "New targets",
    ChangeKind.DTYPES_ADDED: "New dtypes",
}
_OTHER = "Other compatible changes"
_NEW_PATHS = "New paths to existing ops"
_TITLES = [
    _REMOVED,
    _DEPRECATED,
    "Breaking",
    "Risky",
    *dict.fromkeys(_SAFE_TITLES.values()),
    _OTHER,
    _NEW_PATHS,
    ANNOTATIONS,
]
_LEADS = {
    _REMOVED: "Breaking: code that uses one of these paths fails.",
    _DEPRECATED: "Risky: these still work, but may warn, and may be removed.",
    "Breaking": "These are still there, but some use of them no longer works.",
    ANNOTATIONS: "No call binds differently.",
}
_OF_TYPING = (ChangeKind.TYPE_CHANGED, ChangeKind.RETURNS_CHANGED, ChangeKind.OVERLOAD_REMOVED)
_TYPED = (OpKind.SCHEMA, OpKind.KERNEL, OpKind.C_API)
"""Their types are more than annotations."""


class Run(NamedTuple):
    """Changes to several ops that read alike, or a single change."""

    changes: list[Change]

    @property
    def ops(self) -> list[Change]:
        """One change for each path."""
        return list({change.path: change for change in self.changes}.values())


class Group(NamedTuple):
    title: str
    runs: list[Run]

    def by_op(self) -> Iterator[Run]:
        """The changes of one op stand together, unless they are part of a run over several ops."""

        def subject(run: Run) -> object:
            first = run.changes[0]
            alone = run.changes[1:] or first.kind in WHOLE_OP_KINDS
            return id(run) if alone else (first.path, other_names(first))

        for _, runs in groupby(self.runs, subject):
            yield Run([change for run in runs for change in run.changes])


class Section(NamedTuple):
    title: str
    size: int
    groups: list[Group]

    @property
    def lead(self) -> str | None:
        """What holds for all of it, and so need not be said of each change."""
        return _LEADS.get(self.title)

    @property
    def changes(self) -> list[Change]:
        return [change for group in self.groups for run in group.runs for change in run.changes]


def sections(changes: Sequence[Change]) -> Iterator[Section]:
    """What matters most first, and in each the operators before other API."""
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
    # A method is known by its class's name too.
    of_class = change.definition.kind in MEMBER_KINDS
    first: dict[tuple[str, str], str] = {}
    for path in (change.path, *change.paths[1 : change.public_paths]):
        first.setdefault((short_name(parent(path)) if of_class else "", short_name(path)), path)
    return list(first.values())[1:]


def typical(change: Change) -> Change:
    """As it reads for a whole run: `torch.nn.*` for a path that ends in the op's own name."""
    if change.kind not in WHOLE_OP_KINDS:
        return change

    def abridged(path: str | None) -> str | None:
        same_name = path and short_name(path) == short_name(change.path)
        return f"{container(path)}*" if path and same_name else path

    found = change.difference
    if not (found.after or found.notice or change.elsewhere):
        return change
    notice = found.notice and found.notice.changed(replacement=abridged(found.notice.replacement))
    found = found._replace(after=abridged(found.after), notice=notice)
    return replace(change, difference=found, elsewhere=abridged(change.elsewhere))


def _title(change: Change) -> str:
    if change.kind in (ChangeKind.OP_DEPRECATED, ChangeKind.PARAMETER_DEPRECATED):
        return _DEPRECATED
    if change.kind in WHOLE_OP_KINDS and change.severity is Severity.BREAKING:
        return _REMOVED
    if change.severity is not Severity.SAFE:
        return change.severity.title()
    if change.kind is ChangeKind.OP_ADDED and change.elsewhere:
        return _NEW_PATHS
    if change.kind in _OF_TYPING and change.definition.kind not in _TYPED:
        return ANNOTATIONS
    return _SAFE_TITLES.get(change.kind, _OTHER)


def _runs(changes: Sequence[Change]) -> list[Run]:
    """Changes within ops come before comings and goings; the shortest paths lead."""
    runs = []
    for alike in _namesakes_joined(_targets_joined(grouped(changes, _likeness).values())):
        together = len({each.path for each in alike}) >= LONG_RUN or alike[0].kind in WHOLE_OP_KINDS
        runs += [Run(alike)] if together else [Run([change]) for change in alike]

    def order(run: Run) -> tuple[object, ...]:
        first = run.changes[0]
        whole_op = first.kind in WHOLE_OP_KINDS
        place = container(first.path) if whole_op else first.path
        depth = 0 if is_namespace(place) else len(parts(place))
        later = first.kind is ChangeKind.OP_MOVED if whole_op else len(run.changes) > 1
        return whole_op, later, depth, place, whole_op and (not first.replacement, first.path)

    return sorted(runs, key=order)


def _targets_joined(runs: Iterable[list[Change]]) -> Iterable[list[Change]]:
    """The same ops, gaining or losing several targets alike, make one run."""
    joined: dict[Hashable, list[Change]] = defaultdict(list)
    for alike in runs:
        found = alike[0].difference
        paths = tuple(change.path for change in alike)
        by_target = found.kind in TARGET_KINDS
        joined[(shared_wording(found), paths) if by_target else id(alike)] += alike
    return joined.values()


def _namesakes_joined(runs: Iterable[list[Change]]) -> Iterator[list[Change]]:
    """One name that came to or left many classes or modules, alone in each, makes one run."""
    alone = []
    for alike in runs:
        if len(alike) == 1 and alike[0].kind in COMING_AND_GOING and not alike[0].contents:
            alone += alike
        else:
            yield alike

    def likeness(change: Change) -> Hashable:
        return short_name(change.path), noun(change), summary(change), change.difference.notice

    for alike in grouped(alone, likeness).values():
        yield from [alike] if len(alike) >= LONG_RUN else ([each] for each in alike)


def _likeness(change: Change) -> Hashable:
    verdict = change.difference.verdict
    if change.kind not in WHOLE_OP_KINDS:
        return summary(change), verdict.callers, verdict.reason, noun(change)
    if change.contents and change.kind is ChangeKind.OP_REMOVED:
        return change.path  # What was in it is told.
    return summary(typical(change)), container(change.path), noun(change), verdict.reason
