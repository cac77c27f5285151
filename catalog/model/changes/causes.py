"""Finding changes that have one cause, such as a type or a parameter that left many ops."""

import builtins
import typing
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from catalog.model.changes.change import Change
from catalog.model.changes.difference import ChangeKind, Severity
from catalog.model.changes.rules.schemas import base_type
from catalog.model.changes.rules.stubs import type_names
from catalog.model.ops.definition import Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import Parameter, Signature

LEAST_CHANGES = 5
_LEAST_OPS = 3
_MOST_CAUSES = 6
_GENERAL_TYPES = frozenset({*dir(builtins), *typing.__all__})


class Trait(Enum):
    TYPE_LEFT = auto()
    PARAMETER_LEFT = auto()
    PARAMETER_RENAMED = auto()
    PARAMETER_CAME = auto()
    TARGET_LEFT = auto()
    DTYPE_LEFT = auto()


_LEAVING = (Trait.TYPE_LEFT, Trait.PARAMETER_LEFT)


class Mark(NamedTuple):
    """Something that changes to different ops can have in common."""

    trait: Trait
    name: str
    new_name: str | None = None


class Cause(NamedTuple):
    marks: list[Mark]
    """The root comes first; the others befell mostly the same ops."""
    changes: list[Change]
    gained_by: int = 0
    """How many ops gained the target or the dtype that these lost."""

    @property
    def breaking(self) -> int:
        return sum(change.severity is Severity.BREAKING for change in self.changes)


def causes(changes: Sequence[Change], schemas: Collection[Definition] | None) -> list[Cause]:
    """The few that explain most of what is not safe. No change has two.

    `schemas` are all that the newer release has, if it is worth knowing what left them.
    """
    # A cause only names its ops, which would hide the way out that one of them has.
    unsafe = {
        index: each
        for index, each in enumerate(changes)
        if each.severity is not Severity.SAFE and not each.replacement
    }
    in_use = None if schemas is None else {t for each in schemas for t in _schema_types(each)}
    remaining = {short_name(each.defined_at) for each in schemas or ()}
    marked: dict[Mark, set[int]] = defaultdict(set)
    for index, change in unsafe.items():
        for mark in _marks(change, in_use):
            marked[mark].add(index)
    of_schemas = {
        mark
        for mark, indexes in marked.items()
        if any(changes[index].definition.kind is OpKind.SCHEMA for index in indexes)
    }

    def names(indexes: Iterable[int]) -> set[str]:
        return {_op_name(changes[index]) for index in indexes}

    found = []
    while marked := {m: left for m, each in marked.items() if (left := each & unsafe.keys())}:
        first, *others = sorted(marked, key=lambda m: (-len(marked[m]), m.trait.value, m[1:]))
        marks, members = [first], marked.pop(first)
        if len(members) < _LEAST_OPS:
            break
        if len(ops := names(members)) < _LEAST_OPS:
            continue
        if first.trait in _LEAVING:
            for mark in others:
                theirs = names(marked[mark])
                if mark.trait in _LEAVING and len(theirs & ops) >= max(_LEAST_OPS, len(theirs) / 2):
                    marks.append(mark)
                    members |= marked[mark]
                    ops |= theirs
            schema_ops = names(i for i in members if changes[i].definition.kind is OpKind.SCHEMA)
            members |= {i for i, each in unsafe.items() if _follows(each, schema_ops, remaining)}
            marks = _telling(marks, of_schemas)
        if len(members) >= LEAST_CHANGES:
            own = [unsafe.pop(index) for index in sorted(members)]
            found.append(Cause(marks, own, len({c.path for c in changes if _gains(c, first)})))
    return sorted(found, key=lambda each: (-each.breaking, -len(each.changes)))[:_MOST_CAUSES]


def _gains(change: Change, mark: Mark) -> bool:
    found = change.difference
    if mark.trait is Trait.TARGET_LEFT:
        return change.kind is ChangeKind.TARGET_ADDED and found.subject == mark.name
    if mark.trait is Trait.DTYPE_LEFT and change.kind is ChangeKind.DTYPES_ADDED and found.dtypes:
        return mark.name in dict(found.dtypes.wholly)
    return False


def _op_name(change: Change) -> str:
    """The same for a schema, its function and its method, but not for a class of that name."""
    return change.path if change.definition.kind is OpKind.CLASS else short_name(change.path)


def _telling(marks: list[Mark], of_schemas: set[Mark]) -> list[Mark]:
    """What left the schemas is the cause. A type that left an annotation with it may live on."""
    root, *others = sorted(marks, key=lambda mark: mark not in of_schemas)
    return [root, *(m for m in others if m in of_schemas or m.trait is not Trait.TYPE_LEFT)]


def _marks(change: Change, in_use: set[str] | None) -> Iterator[Mark]:
    found, definition = change.difference, change.definition
    if definition.kind is OpKind.SCHEMA and in_use is not None:
        lost = _schema_types(definition) if change.kind is ChangeKind.OP_REMOVED else set()
        lost |= {base_type(found.old_parameter.type or "")} if found.old_parameter else set()
        yield from (Mark(Trait.TYPE_LEFT, name) for name in lost - in_use)
    if any(each and each.variadic for each in (found.old_parameter, found.new_parameter)):
        return  # Two ops' `**kwargs` have nothing in common but the name.
    match change.kind:
        case ChangeKind.OVERLOAD_REMOVED if found.overload:
            yield from _only_in(found.overload, _parameters(definition))
        case ChangeKind.PARAMETER_REMOVED if found.subject:
            yield Mark(Trait.PARAMETER_LEFT, found.subject)
        case ChangeKind.PARAMETER_ADDED if found.subject:
            yield Mark(Trait.PARAMETER_CAME, found.subject)
        case ChangeKind.PARAMETER_RENAMED if found.before:
            yield Mark(Trait.PARAMETER_RENAMED, found.before, found.after)
        case ChangeKind.TARGET_REMOVED if found.subject and change.severity is Severity.BREAKING:
            yield Mark(Trait.TARGET_LEFT, found.subject)
        case ChangeKind.DTYPES_REMOVED if found.dtypes:
            yield from (Mark(Trait.DTYPE_LEFT, dtype) for dtype, _ in found.dtypes.wholly)


def _only_in(lost: Signature, remaining: list[Parameter]) -> Iterator[Mark]:
    def types(parameters: Iterable[Parameter]) -> set[str]:
        return set[str]().union(*(type_names(each.type) for each in parameters))

    for name in {each.name for each in lost.parameters} - {each.name for each in remaining}:
        yield Mark(Trait.PARAMETER_LEFT, name)
    for name in types(lost.parameters) - types(remaining) - _GENERAL_TYPES:
        yield Mark(Trait.TYPE_LEFT, name)


def _follows(change: Change, schema_ops: set[str], remaining: set[str]) -> bool:
    """A function or a method loses what its schema lost, and so does a generated overload."""
    name, definition = _op_name(change), change.definition
    if name not in schema_ops:
        return False
    if definition.kind is OpKind.SCHEMA:
        return change.kind is ChangeKind.OP_REMOVED and definition.signatures is None
    if change.kind is ChangeKind.OP_REMOVED:
        return definition.kind in (OpKind.FUNCTION, OpKind.METHOD) and name not in remaining
    return change.kind is ChangeKind.OVERLOAD_REMOVED


def _parameters(definition: Definition) -> list[Parameter]:
    return [each for signature in definition.signatures or () for each in signature.parameters]


def _schema_types(schema: Definition) -> set[str]:
    return {base_type(each.type) for each in _parameters(schema) if each.type}
