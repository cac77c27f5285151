"""What comparing two definitions finds, and how much it matters."""

from enum import StrEnum
from typing import NamedTuple

from catalog.model.ops.signature import Parameter, SignatureRole


class ChangeKind(StrEnum):
    OP_ADDED = "OP_ADDED"
    OP_REMOVED = "OP_REMOVED"
    OP_MOVED = "OP_MOVED"
    OP_DEPRECATED = "OP_DEPRECATED"
    OVERLOAD_ADDED = "OVERLOAD_ADDED"
    OVERLOAD_REMOVED = "OVERLOAD_REMOVED"
    PARAMETER_ADDED = "PARAMETER_ADDED"
    PARAMETER_REMOVED = "PARAMETER_REMOVED"
    PARAMETER_RENAMED = "PARAMETER_RENAMED"
    PARAMETER_MOVED = "PARAMETER_MOVED"
    PARAMETER_KIND_CHANGED = "PARAMETER_KIND_CHANGED"
    DEFAULT_CHANGED = "DEFAULT_CHANGED"
    TYPE_CHANGED = "TYPE_CHANGED"
    MUTATION_CHANGED = "MUTATION_CHANGED"
    RETURNS_CHANGED = "RETURNS_CHANGED"
    TARGET_ADDED = "TARGET_ADDED"
    TARGET_REMOVED = "TARGET_REMOVED"
    ATTRIBUTE_CHANGED = "ATTRIBUTE_CHANGED"


class Severity(StrEnum):
    """Worst first."""

    BREAKING = "BREAKING"
    RISKY = "RISKY"
    SAFE = "SAFE"

    @property
    def rank(self) -> int:
        return _SEVERITY_RANKS[self]


_SEVERITY_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Callers(StrEnum):
    """Who a breaking change of parameters hits."""

    POSITIONAL = "POSITIONAL"
    KEYWORD = "KEYWORD"
    BOTH = "BOTH"


class Verdict(NamedTuple):
    severity: Severity
    callers: Callers | None = None
    broken_arguments: str | None = None
    """Of a call that worked and no longer does the same: `input, input_perm=...`."""
    broken_role: SignatureRole | None = None


SAFE = Verdict(Severity.SAFE)
RISKY = Verdict(Severity.RISKY)
BREAKING = Verdict(Severity.BREAKING)


class Difference(NamedTuple):
    kind: ChangeKind
    subject: str | None = None
    before: str | None = None
    after: str | None = None
    verdict: Verdict = SAFE
    role: SignatureRole | None = None
    from_role: SignatureRole | None = None
    inferred: bool = False
    old_parameter: Parameter | None = None
    new_parameter: Parameter | None = None
    owner: str | None = None
    """The class whose change this is, where the signature is inherited."""
    documented: bool = False
    """A docstring or a stub gives one of the signatures, so the code may not have changed."""
