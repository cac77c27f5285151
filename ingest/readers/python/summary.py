"""What is kept of a file: the statements that bind names, with no bodies, prose or positions."""

from typing import Any, NamedTuple, TypeAlias

from catalog.model.ops.signature import Signature


class Constant(NamedTuple):
    value: str | int | None


class DottedName(NamedTuple):
    """`name`, or `name.a.b`."""

    name: str
    attributes: tuple[str, ...] = ()


class Call(NamedTuple):
    function: "Expression"
    arguments: tuple["Expression", ...]
    keywords: tuple[tuple[str, "Expression"], ...] = ()


class Operation(NamedTuple):
    """An operator, or a display: `list`, `dict` (of a list of pairs) or `format`."""

    operator: str
    operands: tuple["Expression", ...]


class Comprehension(NamedTuple):
    element: "Expression"
    target: "Expression"
    iterable: "Expression"
    condition: "Expression"


class Docstring(NamedTuple):
    """The facts in a docstring."""

    signatures: tuple[Signature, ...] = ()
    platforms: tuple[str, ...] | None = None
    deprecated: bool = False


class Decorator(NamedTuple):
    name: str
    """The last part of its name."""
    expression: "Expression"


class FunctionSummary(NamedTuple):
    name: str
    signature: Signature
    """With `self`."""
    decorators: tuple[Decorator, ...] = ()
    docstring: Docstring = Docstring()
    product: "FunctionSummary | None" = None
    """The inner function that it returns, as a decorator or a factory does."""
    effects: tuple["Statement", ...] = ()
    """Its body, if calling it may bind names in a module or a class, or gives a module."""
    answers: tuple["Expression", ...] | None = None
    """For a module's `__getattr__`: the collections of names outside which it raises."""


Expression: TypeAlias = (
    Constant | DottedName | Call | Operation | Comprehension | Docstring | FunctionSummary | None
)
"""None stands for any expression that is not followed."""


class Field(NamedTuple):
    """An annotated name in a class body."""

    name: str
    type: str
    default: str | None
    in_init: bool = True
    keyword_only: bool | None = None


class PrimitiveInput(NamedTuple):
    """One item of `__mindspore_signature__`."""

    name: str | None
    default: str | None = None
    mutated: bool = False
    dtype_group: str | None = None
    variadic: bool = False


class PrimitiveFacts(NamedTuple):
    """What a class says about itself in case it turns out to be a MindSpore primitive."""

    inputs: tuple[PrimitiveInput, ...] | None = None
    input_names: tuple[tuple[str, ...] | None, ...] = ()
    """From each distinct `init_prim_io_names` call; None where the names are computed."""
    attributes: tuple[tuple[str, Any], ...] = ()


class ClassSummary(NamedTuple):
    name: str
    bases: tuple[Expression, ...]
    metaclasses: tuple[Expression, ...]
    """Its own, if it names one other than `ABCMeta`."""
    decorators: tuple[Decorator, ...]
    docstring: Docstring
    body: tuple["Statement", ...]
    fields: tuple[Field, ...]
    instance_attributes: tuple[str, ...]
    primitive: PrimitiveFacts


class Import(NamedTuple):
    module: str
    alias: str | None


class ImportFrom(NamedTuple):
    level: int
    module: str
    names: tuple[tuple[str, str | None], ...]
    """Each name, or `*`, with its alias."""


class Assign(NamedTuple):
    """With no targets, an expression that is there for its effect."""

    targets: tuple[Expression, ...]
    value: Expression


class Delete(NamedTuple):
    names: tuple[str, ...]


class Declare(NamedTuple):
    """Names that something else may bind: a bare annotation, or `global` in a function."""

    names: tuple[str, ...] | None
    """None for any name, where a decorator writes to `globals()`."""


class If(NamedTuple):
    test: Expression
    body: tuple["Statement", ...]
    otherwise: tuple["Statement", ...] = ()


class Fallback(NamedTuple):
    """An `except` block."""

    body: tuple["Statement", ...]


class TypeChecking(NamedTuple):
    body: tuple["Statement", ...]


class Loop(NamedTuple):
    target: Expression
    iterable: Expression
    body: tuple["Statement", ...]


class Jump(NamedTuple):
    keyword: str


RESULT = DottedName("return")
"""`return x` assigns to this, then jumps."""


Statement: TypeAlias = (
    FunctionSummary
    | ClassSummary
    | Import
    | ImportFrom
    | Assign
    | Delete
    | Declare
    | If
    | Fallback
    | TypeChecking
    | Loop
    | Jump
)


class Unparsable(NamedTuple):
    reason: str


Summary: TypeAlias = list[Statement] | Unparsable
