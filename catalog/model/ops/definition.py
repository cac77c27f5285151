"""What a path leads to."""

from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import field

from catalog.frameworks.chips import target_key
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from catalog.model.ops.signature import OwnCall, Signature, SignatureRole
from catalog.model.value import Value


class OpKind(StrEnum):
    PRIMITIVE = "PRIMITIVE"
    SCHEMA = "SCHEMA"
    KERNEL = "KERNEL"
    FUNCTION = "FUNCTION"
    CLASS = "CLASS"
    METHOD = "METHOD"
    PROPERTY = "PROPERTY"
    INSTANCE = "INSTANCE"
    NAME = "NAME"
    MODULE = "MODULE"
    """Kept at `paths.module_key`, and found at its own name unless another op has that."""
    CONSTANT = "CONSTANT"
    """A constant, a variable of a module or class, or a member of an enum."""
    C_API = "C_API"
    """An aclnn function."""
    TOMBSTONE = "TOMBSTONE"
    """No op: a function that only raises, or a name that its module refuses with a reason.

    It reads as ABSENT, and its `deprecation` says why.
    """


OPERATOR_KINDS = frozenset({OpKind.PRIMITIVE, OpKind.SCHEMA, OpKind.KERNEL, OpKind.C_API})
CLASS_KINDS = frozenset({OpKind.PRIMITIVE, OpKind.CLASS})
MEMBER_KINDS = frozenset({OpKind.METHOD, OpKind.PROPERTY})


class Claim(StrEnum):
    """What a source asserts by naming an op. Only losing DEFINED proves that it is gone."""

    DEFINED = "DEFINED"
    LISTED = "LISTED"
    DECLARED_PUBLIC = "DECLARED_PUBLIC"
    IMPLEMENTED = "IMPLEMENTED"


class Definition(Value, frozen=True):
    """One function, class, schema or kernel. None means not known; empty means none."""

    kind: OpKind
    defined_at: str
    file: str | None = None
    signatures: tuple[Signature, ...] | None = None
    unknown_roles: tuple[SignatureRole, ...] = ()
    """Roles of which nothing is known, although `signatures` is known for the other."""
    deprecated: bool | None = None
    targets: tuple[str, ...] | None = None
    """Sorted."""
    attributes: dict[str, Any] | None = None
    """Plain JSON values: lists rather than tuples, and no NaN."""
    claim: Claim = Claim.DEFINED
    instance_of: str | None = None
    """For an INSTANCE or a CONSTANT, where its class is defined."""
    bases: tuple[str, ...] | None = None
    """A class's direct bases: where each is defined, or its dotted name outside the project."""
    mro: tuple[str, ...] = ()
    """Where each of a class's ancestors inside the project is defined, in lookup order."""
    names: dict[str, str | None] = field(default_factory=dict)
    """Names that a module or class binds without their being ops at that path.

    Each maps to the definition or module that it leads to (a plain import), or to None where
    that is not known (a variable, a name from compiled or unreadable code).
    """
    open: bool = False
    """The module or class may have further names: its missing members are UNKNOWN."""
    deprecation: Deprecation | None = None
    """Set only where `deprecated` is true."""
    value: str | None = None
    """A CONSTANT's literal, as normalised source text."""
    dtypes: dict[str, Dtypes] | None = None
    """By chip, as the source names it. Of a chip that is left out, nothing is stated."""
    calls: tuple[str, ...] | None = None
    """Sorted: the paths, in any project, that this may call one layer down the stack."""
    unsupported: tuple[str, ...] | None = None
    """Sorted: targets that the source rules out. Where known, a target in neither is not stated."""
    parameter_dtypes: dict[str, tuple[ParameterDtypes, ...]] | None = None
    """An aclnn function's, by chip. Of a chip or a parameter that is left out, none are stated."""
    only_built: tuple[str, ...] | None = None
    """Sorted: those of a kernel's targets that its build list names and its definition does not."""
    abstract: bool = False
    """Subclasses have to override it: a method, a property, or the method of a class's CALL."""
    static: bool = False
    """Of a METHOD: a static or class method, which is given no instance first."""
    called_as: tuple[OwnCall, ...] = ()
    """Of a METHOD: the calls that its class and the ancestors make of it."""
    returned_class: str | None = None
    """Where the class of its result is defined, if its module imports that only for annotations."""
    on_instances: bool = False
    """Of a CONSTANT: it is an attribute that the constructor sets on `self`."""
    dynamic: bool = False
    """A module's `__getattr__` gives or refuses it, or a function adds it to its class.

    Of a MODULE: it puts another object in its own place, which lacks its own names.
    """

    def dtypes_on(self, target: str) -> Dtypes | None:
        wanted = target_key(target)
        return next(
            (v for chip, v in (self.dtypes or {}).items() if target_key(chip) == wanted), None
        )

    def has_target(self, target: str) -> bool:
        return target_key(target) in map(target_key, self.targets or ())

    def states_target(self, target: str) -> bool:
        """Whether the source says, one way or the other."""
        if self.unsupported is None:
            return self.targets is not None
        return target_key(target) in map(target_key, (*self.unsupported, *(self.targets or ())))

    def overloads(self, role: SignatureRole) -> tuple[Signature, ...] | None:
        if self.signatures is None or role in self.unknown_roles:
            return None
        return tuple(signature for signature in self.signatures if signature.role is role)

    @property
    def deprecated_parameters(self) -> dict[str, Deprecation]:
        parameters = (each for one in self.signatures or () for each in one.parameters)
        return {each.name: each.deprecation for each in parameters if each.deprecation}

    @property
    def documented_targets(self) -> bool:
        """Python code names its targets only in docstrings, and an aclnn function in its docs."""
        return self.kind is OpKind.C_API or (self.file or "").endswith((".py", ".pyi"))

    @property
    def is_bare_class(self) -> bool:
        """It has no base and takes nothing, as does a placeholder for a class that is missing."""
        takes_nothing = self.signatures == (Signature(SignatureRole.INIT, ()),)
        return self.kind is OpKind.CLASS and not self.bases and takes_nothing

    @property
    def first_role(self) -> SignatureRole:
        """The role that `path(...)` invokes."""
        return SignatureRole.INIT if self.kind in CLASS_KINDS else SignatureRole.CALL


class Entry(NamedTuple):
    """One path of a snapshot. Paths to the same definition share the object."""

    definition: Definition
    public: bool = True
