"""What an expression computes, with each name replaced by what was bound to it.

Terms are noted while reading, and are given a meaning or a value once all files are read.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar, cast

from catalog.check.code.files import Location


class Term:
    """A plain one is a value of which nothing can be told. Terms are equal only to themselves."""

    __slots__ = ()


OPAQUE = Term()
_T = TypeVar("_T")


@dataclass(eq=False, slots=True)
class Place:
    """Where code stands, as the way that leads there from the start of its body."""

    outer: "Place | None"
    step: "Step | None"
    body: "Body"

    def then(self, step: "Step") -> "Place":
        return Place(self, step, self.body)

    def folded(self, known: "dict[Place, _T]", start: _T, after: "Callable[[_T, Place], _T]") -> _T:
        """Apply `after` to each place on the way here. `known` keeps the result at each."""
        way, outer = [], cast("Place | None", self)
        while outer and outer not in known:
            way.append(outer)
            outer = outer.outer
        result = known[outer] if outer else start
        for each in reversed(way):
            result = known[each] = after(result, each)
        return result


@dataclass(eq=False, slots=True)
class Binding:
    term: Term
    place: Place


@dataclass(eq=False, slots=True)
class Constant(Term):
    value: object


NONE = Constant(None)


@dataclass(eq=False, slots=True)
class Imported(Term):
    """A top-level package or module."""

    name: str
    root: str
    """The folder from which the importing file's own package is found."""


@dataclass(eq=False, slots=True)
class Unbound(Term):
    """A name that the file does not bind, such as a built-in."""

    name: str


@dataclass(eq=False, slots=True)
class Starred(Term):
    """A name that `import *` may have supplied, or replaced."""

    name: str
    modules: tuple[Term, ...]
    earlier: Term | None = None


@dataclass(eq=False, slots=True)
class Attribute(Term):
    owner: Term
    name: str


@dataclass(eq=False, slots=True)
class Called(Term):
    function: Term
    positional: tuple[Term, ...] = ()
    keywords: dict[str, Term] = field(default_factory=dict)
    more_positional: bool = False
    more_keywords: bool = False


@dataclass(eq=False, slots=True)
class Operation(Term):
    """An operator or a display. With no operator, anything that depends on the operands."""

    operator: type[ast.AST] | None
    operands: tuple[Term, ...]
    altered: bool = False
    """A list, set or dict that the code goes on to change."""


@dataclass(eq=False, slots=True)
class Variable(Term):
    """Any one of several bindings."""

    bindings: list[Binding] = field(default_factory=list)
    final: Term | None = None
    """What it holds when its scope has run to the end."""
    carried: bool = False
    """Round a loop, so that its later bindings may be made from it."""


@dataclass(eq=False, slots=True)
class ParameterTerm(Term):
    name: str
    function: "OwnFunction"
    annotation: Term | None = None
    default: Term | None = None


@dataclass(eq=False, slots=True)
class Item(Term):
    """What a loop takes from an iterable."""

    iterable: Term


@dataclass(eq=False, slots=True)
class Comprehension(Term):
    element: Term
    item: Item
    tests: tuple[Term, ...]


@dataclass(eq=False, slots=True)
class Annotated(Term):
    term: Term
    annotation: Term


@dataclass(eq=False, slots=True)
class Narrowed(Term):
    """A value of which `isinstance` has said yes or no."""

    term: Term
    classes: Term
    holds: bool


@dataclass(eq=False, slots=True)
class Hinted(Term):
    """A value that is kept under a name such as `torch_version`."""

    term: Term


@dataclass(eq=False, slots=True, repr=False)
class Body(Term):
    """A module, class or function: code that runs only if something imports, builds or calls it."""

    name: str
    defined_at: Place | None = None
    kept_in: Variable | None = None
    """The name that its definition binds."""
    decorators: frozenset[str] = frozenset()

    @property
    def module(self) -> "OwnModule":
        body = self
        while body.defined_at:
            body = body.defined_at.body
        assert isinstance(body, OwnModule)
        return body


@dataclass(eq=False, slots=True, repr=False)
class OwnModule(Body):
    root: str = ""
    variables: dict[str, Variable] = field(default_factory=dict)
    stars: list[Term] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class OwnClass(Body):
    bases: list[Term] = field(default_factory=list)
    attributes: dict[str, Variable] = field(default_factory=dict)
    """Those of its body, and those that its methods set on `self`."""


@dataclass(eq=False, slots=True, repr=False)
class OwnFunction(Body):
    positional: list[ParameterTerm] = field(default_factory=list)
    """Without `self` or `cls`."""
    keyword_only: list[ParameterTerm] = field(default_factory=list)
    more_positional: bool = False
    more_keywords: bool = False
    exits: list[Binding] = field(default_factory=list)
    """What it returns, in the order of the source."""
    annotation: Term | None = None
    lines: int = 1
    stops: bool = False
    """It may end the program or skip the test, without failing."""


@dataclass(eq=False, slots=True)
class OwnInstance(Term):
    of: OwnClass
    through_super: bool = False


class NodeSpan(NamedTuple):
    """Of a node, as `ast` gives it."""

    line: int
    offset: int
    end_line: int | None
    end_offset: int | None


@dataclass(eq=False, slots=True)
class Mention:
    """One import, chain of attributes or call."""

    location: Location
    span: NodeSpan
    term: Term
    place: Place
    written: int
    """How many of the term's last attributes stand here, rather than behind a name."""
    call: Called | None = None
    silenced: bool = False
    modules: int = 0
    """For an import, how many of its names must be modules."""
    dynamic: bool = False
    """It goes on to an attribute whose name is computed."""


@dataclass(eq=False, slots=True)
class Attempt(Term):
    """True if a statement in a `try` raises nothing."""

    place: Place
    mentions: list[Mention]


@dataclass(eq=False, slots=True)
class Handled(Term):
    """True if an `except` clause is entered."""

    attempts: list[Attempt]
    raises: list[Place]
    exceptions: frozenset[str]


@dataclass(eq=False, slots=True)
class Returns(Term):
    """True if the call of a function that `stops` comes back."""

    function: OwnFunction


class Branch(NamedTuple):
    test: Term
    holds: bool = True
    insisted: bool = False
    """The other way only raises."""


class Either(NamedTuple):
    """Where branches meet."""

    ends: tuple[Place, ...]
    every_way: bool
    """No branch always leaves, so it matters little which one was taken."""


class Catching(NamedTuple):
    exceptions: frozenset[str]
    """Empty for the end of the nearest block that catches."""
    falls_back: bool = False
    """A handler does the work another way, rather than only reporting the failure."""


@dataclass(eq=False, slots=True)
class Loop:
    item: Item
    breaks: bool


Step: TypeAlias = Branch | Either | Catching | Loop


def imported(dotted: str, root: str) -> Term:
    package, *names = dotted.split(".")
    term: Term = Imported(package, root)
    for name in names:
        term = Attribute(term, name)
    return term
