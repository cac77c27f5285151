"""What is kept of a file: the statements that bind names, with no bodies or positions."""

from typing import NamedTuple, TypeAlias

from catalog.model.ops.signature import OwnCall, Signature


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


class Prose(NamedTuple):
    """A string that is too long, or has too many lines, to be a name."""

    text: str


Words: TypeAlias = str | DottedName
"""A message, or the variable that holds it."""


class Warn(NamedTuple):
    """A warning that is given."""

    words: Words
    is_deprecation: bool = False
    """By its category, whatever its words."""
    indirect: bool = False
    """A helper gives it, which `words` may name, or a private flag can turn it off."""


class Behaviour(NamedTuple):
    """What a function does to those who call it."""

    warnings: tuple[Warn, ...] = ()
    """Given on every call."""
    occasional_warnings: tuple[Warn, ...] = ()
    refusal: Words | None = None
    """The message, if all that it does is to raise."""
    delegate: DottedName | None = None
    """What it calls, if that is all that it does after `imports`."""
    imports: tuple["ImportFrom", ...] = ()
    computes: bool = False
    """It works something out before its `refusal`."""


class Decorator(NamedTuple):
    name: str
    """The last part of its name."""
    expression: "Expression"


class Forwarding(NamedTuple):
    """The functions to one of which every call passes its `**kwargs` on."""

    callees: tuple[DottedName, ...]
    consumed: tuple[str, ...]
    """The keywords that it may take out first."""


class FunctionSummary(NamedTuple):
    name: str
    signature: Signature
    """With `self`."""
    decorators: tuple[Decorator, ...] = ()
    docstring: str = ""
    behaviour: Behaviour | None = None
    notes: object = None
    """What the framework's note taker made of it."""
    product: "FunctionSummary | None" = None
    """The inner function that it returns, as a decorator or a factory does."""
    effects: tuple["Statement", ...] = ()
    """Its body, if calling it may bind names in a module or a class, or gives a module."""
    forwarding: Forwarding | None = None


Expression: TypeAlias = (
    Constant | DottedName | Call | Operation | Comprehension | Prose | FunctionSummary | None
)
"""None stands for any expression that is not followed."""


class Field(NamedTuple):
    """A name in a class body that is annotated, or made by a function such as `field`."""

    name: str
    type: str | None
    default: str | None
    in_init: bool = True
    keyword_only: bool | None = None
    alias: str | None = None
    """Empty if it has one that is no plain name."""
    specifier: str | None = None
    """The last name of the function that gives these options, such as `field`."""
    call: str | None = None
    """That call's text: the default, if the function turns out to be no field specifier."""
    has_factory: bool = False


class ClassSummary(NamedTuple):
    name: str
    bases: tuple[Expression, ...]
    metaclasses: tuple[Expression, ...]
    """Its own, if it names one other than `ABCMeta`."""
    decorators: tuple[Decorator, ...]
    docstring: str
    body: tuple["Statement", ...]
    fields: tuple[Field, ...]
    instance_attributes: tuple[str, ...]
    options: tuple[tuple[str, Expression], ...] = ()
    """The keywords after its bases."""
    notes: object = None
    is_abc: bool = False
    """It names `ABCMeta` as its metaclass."""
    constructed: tuple[str, ...] = ()
    """Those of the instance attributes that its constructor sets."""
    own_calls: tuple[tuple[str, OwnCall], ...] = ()
    """Each with the name of the method that is called."""
    chooses_class: bool = False
    """Its `__new__` may make an instance of another class."""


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
    literal: str | None = None
    """The value's text, if it is an immutable literal."""
    annotation: str | None = None


class Annotate(NamedTuple):
    """`name: annotation`, with no value."""

    name: str
    annotation: str | None


class Delete(NamedTuple):
    names: tuple[str, ...]


class Declare(NamedTuple):
    """Names that something else may bind: `global` in a function, or a method on its class."""

    names: tuple[str, ...] | None
    """None for any name, where a decorator writes to `globals()` or a method to its class."""


class If(NamedTuple):
    test: Expression
    body: tuple["Statement", ...]
    otherwise: tuple["Statement", ...] = ()
    likely: bool = False
    """The body is that of a `try`."""


class Fallback(NamedTuple):
    """An `except` block."""

    body: tuple["Statement", ...]
    stands_in: bool = False
    """Unlike its `try` it imports `*`, as it does dummies for want of a dependency."""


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
    | Annotate
    | Prose
    | Warn
    | Delete
    | Declare
    | If
    | Fallback
    | TypeChecking
    | Loop
    | Jump
)
"""Prose is a module's docstring."""


class Unparsable(NamedTuple):
    reason: str
    is_syntax: bool = False
    """A newer Python may parse it."""


Summary: TypeAlias = list[Statement] | Unparsable
