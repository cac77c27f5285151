"""What comparing two definitions finds, and how much it matters."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from catalog.model.ops.definition import Claim
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes
from catalog.model.ops.signature import Parameter, Signature, SignatureRole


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
    PARAMETER_DEPRECATED = "PARAMETER_DEPRECATED"
    DTYPES_ADDED = "DTYPES_ADDED"
    DTYPES_REMOVED = "DTYPES_REMOVED"


COMING_AND_GOING = (ChangeKind.OP_ADDED, ChangeKind.OP_REMOVED)
TARGET_KINDS = frozenset(
    {
        ChangeKind.TARGET_ADDED,
        ChangeKind.TARGET_REMOVED,
        ChangeKind.DTYPES_ADDED,
        ChangeKind.DTYPES_REMOVED,
    }
)
"""Their subject is a target."""
OWN_ATTRIBUTES = frozenset({"abstract", "bases", "deprecated", "kind", "value"})
"""The subjects of ATTRIBUTE_CHANGED that are fields of a definition, not of its `attributes`."""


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


class Reason(Enum):
    """Why a verdict is what it is, where the kind of change does not tell."""

    DISPLACES = auto()
    """A new parameter stands where another's argument goes."""
    LEFT_TO_KWARGS = auto()
    UNFOLLOWED = auto()
    """The signature refuses a call, which a decorator or a base may still take."""
    ONLY_FORWARDS = auto()
    """The signature became a bare `(*args, **kwargs)`, which hides what it takes."""
    NOT_APPENDED = auto()
    """A schema's new argument comes before an old one."""
    OTHER_LENGTH = auto()
    """A schema's list gained a fixed length, which is not enforced."""
    TYPES_REFUSED = auto()
    """Another overload binds the call, but takes other types."""
    ONLY_PROSE = auto()
    """It would be breaking, were it more than a docstring that says so."""
    SAME_SCHEMA = auto()
    """A stub changed, and the operator from which the function is generated did not."""
    ONLY_RAISES = auto()
    MUST_OVERRIDE = auto()
    """A class has an abstract method that it did not have."""
    HAS_FALLBACK = auto()
    """A special method is gone, which Python can do without."""
    MAY_BE_INHERITED = auto()
    """A member is gone from its class, which has a base in another package."""


class Verdict(NamedTuple):
    severity: Severity
    callers: Callers | None = None
    broken_arguments: str | None = None
    """Of a call that worked and no longer does the same: `input, input_perm=...`."""
    broken_role: SignatureRole | None = None
    reason: Reason | None = None


SAFE = Verdict(Severity.SAFE)
RISKY = Verdict(Severity.RISKY)
BREAKING = Verdict(Severity.BREAKING)
MAY_BE_INHERITED = RISKY._replace(reason=Reason.MAY_BE_INHERITED)
MUST_OVERRIDE = BREAKING._replace(reason=Reason.MUST_OVERRIDE)


class DtypeShift(NamedTuple):
    """The combinations that came or went on one chip, over the parameters that both sides have."""

    table: Dtypes
    wholly: tuple[tuple[str, tuple[str, ...]], ...]
    """Each dtype that some parameters have on one side only, with those parameters."""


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
    notice: Deprecation | None = None
    """For a deprecation or a removal: what the source says of it."""
    claim: Claim | None = None
    """For a target: what its source asserts, where that is not the definition's own claim."""
    overload: Signature | None = None
    """The one that is gone."""
    dtypes: DtypeShift | None = None
