"""Arranging a changelog's changes: sections, and runs of like changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.change import Change
from catalog.model.difference import ChangeKind, Severity
from catalog.model.paths import short_name

_RUN = 3
"""This many like changes are worth a shared line."""
_SAFE_TITLES = {
    ChangeKind.OP_ADDED: "Added",
    ChangeKind.OVERLOAD_ADDED: "New parameters and overloads",
    ChangeKind.PARAMETER_ADDED: "New parameters and overloads",
    ChangeKind.TARGET_ADDED: "New targets",
    ChangeKind.TYPE_CHANGED: "Types",
    ChangeKind.RETURNS_CHANGED: "Types",
}
_OTHER = "Other compatible changes"
_TITLES = ["Breaking", "Risky", *dict.fromkeys(_SAFE_TITLES.values()), _OTHER]


class Run(NamedTuple):
    """Changes that read alike, or a single one."""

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
    by_title: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        by_title[_title(change)].append(change)
    for title in _TITLES:
        if members := by_title[title]:
            groups = [
                Group(name, runs)
                for name, operator in (("Operators", True), ("Other API", False))
                if (runs := _runs([each for each in members if each.operator is operator]))
            ]
            yield Section(title, len(members), groups)


def parent(path: str) -> str:
    """The module, class or namespace of a path, with its separator: `aten::`, `torch.nn.`."""
    separator = "::" if "::" in path else "."
    return "".join(path.rpartition(separator)[:2])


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
    return _SAFE_TITLES.get(change.kind, _OTHER)


def _runs(changes: Sequence[Change]) -> list[Run]:
    """Changes of one op come before comings and goings, which tend to be long lists."""
    alike: dict[object, list[Change]] = defaultdict(list)
    for change in changes:
        alike[_likeness(change)].append(change)
    runs = [Run(each) for each in alike.values() if len(each) >= _RUN]
    runs += [Run([change]) for each in alike.values() if len(each) < _RUN for change in each]
    whole_ops = (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED, ChangeKind.OP_MOVED)
    return sorted(
        runs,
        key=lambda run: (
            run.changes[0].kind in whole_ops,
            len(run.changes) > 1,
            run.changes[0].path.count("."),
            run.changes[0].path,
        ),
    )


def _likeness(change: Change) -> object:
    found = change.difference
    if change.kind is ChangeKind.OP_MOVED:
        places = parent(change.path), parent(found.after or "")
        return change.kind, *places, change.elsewhere and parent(change.elsewhere)
    if change.kind in (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED):
        elsewhere = change.elsewhere
        if elsewhere and short_name(elsewhere) == short_name(change.path):
            elsewhere = parent(elsewhere)
        return change.kind, change.definition.claim, parent(change.path), elsewhere
    return change.summary, found.verdict.callers
