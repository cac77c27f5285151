"""What an error says, whatever its wording."""

from msgspec import Struct

from catalog.compat.reference import Arguments


class UnexpectedKeyword(Struct, frozen=True):
    name: str


class WrongCount(Struct, frozen=True):
    """Of positional arguments. Python counts `self` among them."""

    given: int
    most: int


class TooManyInAll(Struct, frozen=True):
    """Of positional and keyword arguments together."""

    given: int


class MissingArguments(Struct, frozen=True):
    names: tuple[str, ...]


class GivenTwice(Struct, frozen=True):
    name: str


class WrongType(Struct, frozen=True):
    name: str
    given: str


class NoOverloadFits(Struct, frozen=True):
    arguments: Arguments | None = None
    """None where only the failing line shows them."""


Fault = (
    UnexpectedKeyword
    | WrongCount
    | TooManyInAll
    | MissingArguments
    | GivenTwice
    | WrongType
    | NoOverloadFits
)


class NoModule(Struct, frozen=True):
    path: str


class NoName(Struct, frozen=True):
    """In a module."""

    module: str
    name: str


class NoMember(Struct, frozen=True):
    name: str
    owner: str = ""
    """The class, as far as the error names it."""
    neighbour: str = ""
    """Python's "Did you mean", which is a member that the object does have."""


class HalfImported(Struct, frozen=True):
    """In a circular import, or hidden by a file of the same name."""

    module: str


class Shadowed(Struct, frozen=True):
    """Python took a folder without code for the package."""

    module: str


class Deprecated(Struct, frozen=True):
    """A warning."""

    subject: str
    """The words before "deprecated", which name an op or its keyword."""


class BadCall(Struct, frozen=True):
    callee: str
    """`Linear.__init__`, `transpose`, or "" where the error does not say."""
    fault: Fault
    compiled: bool = False
    """Only compiled code words it so."""


class NoOperator(Struct, frozen=True):
    name: str
    namespace: str = ""
    overload: str | None = None


class BadOperatorCall(Struct, frozen=True):
    path: str
    """Without an overload."""
    fault: Fault


class Removed(Struct, frozen=True):
    """May be the message of a function that only raises."""


class NotOnNpu(Struct, frozen=True):
    path: str


class NoAclnnFunction(Struct, frozen=True):
    name: str


class DtypeRefused(Struct, frozen=True):
    op: str
    """An aclnn function or a kernel, or "" where the error does not say."""
    dtype: str
    parameter: str = ""


class NoKernel(Struct, frozen=True):
    op: str
    chip: str = ""


Symptom = (
    NoModule
    | NoName
    | NoMember
    | HalfImported
    | Shadowed
    | Deprecated
    | BadCall
    | NoOperator
    | BadOperatorCall
    | Removed
    | NotOnNpu
    | NoAclnnFunction
    | DtypeRefused
    | NoKernel
)
