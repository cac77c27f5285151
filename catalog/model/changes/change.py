"""A difference at a path, as lists of changes show it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from catalog.model.changes.difference import ChangeKind, Difference, Severity
from catalog.model.log.encoding import canonical, sha256
from catalog.model.ops.definition import CLASS_KINDS, OPERATOR_KINDS, Definition
from catalog.model.ops.paths import short_name
from catalog.model.ops.signature import SignatureRole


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

    @cached_property
    def id(self) -> str:
        return sha256(canonical([self.project, *identity(self.definition, self.difference)]))[:16]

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


def identity(definition: Definition, found: Difference) -> tuple[str | None, ...]:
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

    def apply(self, changes: Collection[Change]) -> list[Change]:
        """With a prefix, each change is headed by the most public path that has it."""
        chosen = []
        for change in changes:
            if (
                (self.internal or change.public_paths or (change.operator and not change.elsewhere))
                and (self.kinds is None or change.kind in self.kinds)
                and (self.severities is None or change.severity in self.severities)
            ):
                path = next((p for p in change.paths if p.startswith(self.prefix or "")), None)
                if path is not None:
                    chosen.append(change if path == change.path else change.under(path))
        return chosen
