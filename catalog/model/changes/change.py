"""A difference at a path, as lists of changes show it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from catalog.frameworks.chips import target_key
from catalog.model.changes.difference import (
    COMING_AND_GOING,
    TARGET_KINDS,
    ChangeKind,
    Difference,
    Severity,
)
from catalog.model.log.encoding import canonical, sha256
from catalog.model.ops.definition import (
    CLASS_KINDS,
    MEMBER_KINDS,
    OPERATOR_KINDS,
    Definition,
    OpKind,
)
from catalog.model.ops.paths import parent, short_name
from catalog.model.ops.signature import SignatureRole

_CONTAINERS = CLASS_KINDS | {OpKind.MODULE}

Identity = tuple[str | None, ...]


class ModuleContents(NamedTuple):
    """Of a module that came or went."""

    names: tuple[str, ...]
    """The public ones, in it or below it."""
    moved_to: str | None
    """The module that now has most of them."""
    folded: tuple[Identity, ...] = ()
    """The changes to its public functions and classes, which it stands for."""


@dataclass(frozen=True)
class Change:
    project: str
    from_release: str
    to_release: str
    paths: tuple[str, ...]
    """Every path that changed alike, the most public first."""
    definition: Definition
    """As it is in `to_release`, or as it was if it is gone."""
    difference: Difference
    public_paths: int
    """How many of `paths` are public; they come first."""
    elsewhere: str | None = None
    """For a path that came or went: where the same op is in both releases."""
    contents: ModuleContents | None = None

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def also_at(self) -> list[str]:
        return sorted(self.paths[1:])

    @property
    def kind(self) -> ChangeKind:
        return self.difference.kind

    @property
    def severity(self) -> Severity:
        return self.difference.verdict.severity

    @property
    def operator(self) -> bool:
        return self.definition.kind in OPERATOR_KINDS

    @property
    def replacement(self) -> str | None:
        """For a removal, a move or a deprecation: what to use instead."""
        found = self.difference
        if found.kind is ChangeKind.OP_MOVED:
            return self.elsewhere or found.after
        named = found.notice.replacement if found.notice else None
        if found.kind is ChangeKind.OP_REMOVED:
            return self.elsewhere or named or (self.contents.moved_to if self.contents else None)
        return named

    @cached_property
    def id(self) -> str:
        return self._id_of(identity(self.definition, self.difference))

    @property
    def folded_ids(self) -> list[str]:
        return list(map(self._id_of, self.contents.folded)) if self.contents else []

    def _id_of(self, what: Identity) -> str:
        return sha256(canonical([self.project, *what]))[:16]

    @property
    def broken_call(self) -> str | None:
        verdict = self.difference.verdict
        if verdict.broken_arguments is None:
            return None
        callee = short_name(self.path)
        runs_instance = verdict.broken_role is SignatureRole.CALL and SignatureRole.CALL in (
            self.difference.role,
            self.difference.from_role,
        )
        if runs_instance and self.definition.kind in CLASS_KINDS:
            constructors = self.definition.overloads(SignatureRole.INIT) or ()
            needs_arguments = any(p.required for each in constructors for p in each.parameters)
            callee += "(...)" if needs_arguments else "()"
        return f"{callee}({verdict.broken_arguments})"

    def under(self, path: str) -> "Change":
        """The same change, headed by another of its paths."""
        return replace(self, paths=(path, *(each for each in self.paths if each != path)))


def identity(definition: Definition, found: Difference) -> Identity:
    """What makes two changes the same one, whatever the path or the releases."""
    where = found.owner or definition.defined_at
    return where, found.kind, found.role, found.subject, found.before, found.after


@dataclass(frozen=True)
class ChangeFilter:
    kinds: Collection[ChangeKind] | None = None
    severities: Collection[Severity] | None = None
    prefix: str | None = None
    internal: bool = False
    """Also list what is neither public nor an operator."""
    subject: str | None = None
    """A parameter, by its old or new name; a target, however it is written; or an attribute."""
    prefixes: Collection[str] = ()
    """Any of these, or `prefix`."""

    @property
    def all_prefixes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*filter(None, [self.prefix]), *self.prefixes]))

    @property
    def narrows(self) -> bool:
        """Whether it leaves out some public changes."""
        named = self.kinds, self.severities, self.subject
        return bool(self.all_prefixes) or any(each is not None for each in named)

    def apply(self, changes: Collection[Change]) -> list[Change]:
        """With a prefix, each change is headed by the most public path that has it."""
        chosen = [
            change
            for change in changes
            if (self.internal or change.public_paths or (change.operator and not change.elsewhere))
            and (self.kinds is None or change.kind in self.kinds)
            and (self.severities is None or change.severity in self.severities)
            and (self.subject is None or _is_about(change.difference, self.subject))
        ]
        if prefixes := self.all_prefixes:
            return [found for each in chosen if (found := self._under_any(each, prefixes))]
        return chosen

    def _under_any(self, change: Change, prefixes: tuple[str, ...]) -> Change | None:
        """What comes or goes whole takes along all that a prefix may name inside it."""
        whole = change.kind in COMING_AND_GOING and change.definition.kind in _CONTAINERS
        for index, path in enumerate(change.paths):
            fitting = [
                each
                for each in prefixes
                if path.startswith(each) or (whole and each.startswith(f"{path}."))
            ]
            internal = 0 < change.public_paths <= index and not self.internal
            if any(not internal or _is_meant(change, path, each) for each in fitting):
                return change if path == change.path else change.under(path)
        return None


def _is_meant(change: Change, path: str, prefix: str) -> bool:
    """Return whether a prefix asks for an internal path, rather than happens to hold an import."""
    imported = parent(path) if change.definition.kind in MEMBER_KINDS else path
    return path == change.definition.defined_at or prefix.startswith(imported)


def _is_about(found: Difference, subject: str) -> bool:
    if found.kind in TARGET_KINDS:
        return target_key(found.subject or "") == target_key(subject)
    old_name = found.before if found.kind is ChangeKind.PARAMETER_RENAMED else None
    return subject in (found.subject, old_name)
