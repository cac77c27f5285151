"""What a name can be bound to while a package's imports are followed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from catalog.model.errors import BadInput
from catalog.model.ops.signature import Signature
from ingest.readers.python.layout import ModuleFiles
from ingest.readers.python.summary import Call, ClassSummary, FunctionSummary, Prose, Warn

if TYPE_CHECKING:
    from ingest.readers.python.linking.scope import Scope

MAX_STEPS = 5_000_000


class Budget:
    """Bounds the work that a package can ask for."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise BadInput(f"Following the package's names takes more than {MAX_STEPS:,} steps")


@dataclass(slots=True, eq=False)
class Opaque:
    """Something that was not read, with its dotted name if it has one."""

    name: str = ""


UNKNOWN = Opaque()


@dataclass(slots=True, eq=False)
class Pending:
    """An attribute that did not exist yet, as happens in an import cycle."""

    owner: "Value"
    name: str


@dataclass(slots=True, eq=False, kw_only=True, repr=False)
class Namespace:
    names: dict[str, "Value"] = field(default_factory=dict)
    possible: set[str] = field(default_factory=set)
    """Names that may be bound too."""
    open: bool = False
    """Any name may be."""
    variables: dict[str, "Variable"] = field(default_factory=dict)
    """For the names that an assignment bound, here or where they were imported from."""
    measured: bool = False
    """Whatever compiled code adds to it is known, and is among the names or the possible ones."""
    provided: frozenset[str] = frozenset()
    """Those of the possible names that compiled code is known to bind."""


@dataclass(slots=True, eq=False, repr=False)
class Variable:
    module: "Module"
    owner: Namespace
    name: str
    literal: str | None = None
    annotation: str | None = None
    certain: bool = True
    """False where only one side of an `if` binds it."""
    incidental: bool = False
    """A logger or a type variable, which is not there for users."""

    @property
    def constant(self) -> str | None:
        """Its literal, unless a function may assign another."""
        return None if self.name in self.owner.possible else self.literal

    def unsettled(self, owner: Namespace) -> "Variable":
        """What `owner` has once the name may have been given another value."""
        return replace(self, literal=None) if owner is self.owner else self


class Stage(Enum):
    WAITING = auto()
    RUNNING = auto()
    DONE = auto()


@dataclass(slots=True, eq=False, repr=False)
class Module(Namespace):
    name: str
    files: ModuleFiles
    stage: Stage = Stage.WAITING
    unread: bool = False
    submodules: dict[str, "Module"] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)
    """The names whose last binding was an import."""
    deleted: set[str] = field(default_factory=set)
    stub_imports: dict[str, "Value"] = field(default_factory=dict)
    """What a stub imports for its own use, and the module does not have."""
    docstring: str = ""
    warnings: list[Warn] = field(default_factory=list)
    """Given on every import."""
    declared: set[str] = field(default_factory=set)
    """The names under `if TYPE_CHECKING`."""
    for_annotations: dict[str, "Value"] = field(default_factory=dict)
    """What such blocks bind, which only annotations can rely on."""
    stand_in: "Class | None" = None
    """What its `__class__` was set to."""
    attached: set[str] | None = None
    """Once it has replaced itself in `sys.modules`: the names that were set on the replacement."""
    hidden: dict[str, "Value"] = field(default_factory=dict)
    """Its own names, which only its functions see once it has been replaced."""
    computed: set[str] = field(default_factory=set)
    """The names that its `__getattr__` gives, other than from an import structure."""
    deprecated: dict[str, tuple["Value", str]] = field(default_factory=dict)
    """What its `__getattr__` gives with a warning, and the warning."""
    removed: dict[str, str] = field(default_factory=dict)
    """The names that its `__getattr__` refuses with a message of their own."""

    @property
    def file(self) -> str | None:
        return self.files.source or self.files.stub

    @property
    def is_stub(self) -> bool:
        return self.files.source is None and self.files.stub is not None

    @property
    def is_compiled(self) -> bool:
        return self.files.source is None and bool(self.files.stub or self.files.compiled)

    @property
    def is_partial(self) -> bool:
        """A stub's silence proves nothing about the compiled code."""
        return self.is_stub and not self.measured

    def listed(self) -> tuple[list[str], bool]:
        """The names in `__all__`, and whether it is there and known to hold no others."""
        if "__all__" not in self.names:
            return [], False
        found = items(self.names["__all__"])
        names = [each for each in found if isinstance(each, str)]
        return names, not any(isinstance(each, Opaque | Pending) for each in found)


class Binding(Enum):
    """How a function behaves in a class."""

    METHOD = auto()
    CLASS_METHOD = auto()
    STATIC = auto()
    PROPERTY = auto()


class DeprecationMark(NamedTuple):
    """What a deprecating decorator was given."""

    arguments: Sequence["Value"]
    keywords: Mapping[str, "Value"]


@dataclass(slots=True, eq=False, repr=False)
class Function:
    module: Module
    summary: FunctionSummary
    signatures: tuple[Signature, ...] | None
    """With `self`."""
    binding: Binding = Binding.METHOD
    mark: DeprecationMark | None = None
    is_overload: bool = False
    is_conditional: bool = False
    """A branch defines it, so a build may have another in its place."""
    is_declared: bool = False
    """Its signatures describe compiled code, as a stub's do."""
    attached_docstring: str = ""
    copied_docstring: str = ""
    """Another function's, so it need not be about this one."""
    closure: "Scope | None" = None
    """Where it was defined."""
    is_bound: bool = False
    """Its signatures have lost their `self`."""

    @property
    def docstring(self) -> str:
        return self.attached_docstring or self.summary.docstring


@dataclass(slots=True, eq=False, repr=False)
class Class(Namespace):
    module: Module
    summary: ClassSummary
    bases: list["Value"]
    outer: "Class | None"
    mark: DeprecationMark | None = None
    transforms: list["Function | Class"] = field(default_factory=list)
    """Its decorators and its metaclass, any of which may write an `__init__` for it."""
    added: set[str] = field(default_factory=set)
    """The members that a function which was given the class sets on it."""


@dataclass(slots=True, eq=False, repr=False)
class Instance:
    module: Module
    of: "Value"
    name: str = ""
    """The first that it was bound to."""
    call: Call | None = None


@dataclass(slots=True, eq=False)
class Members:
    """`globals()`, `vars(x)` or `x.__dict__`."""

    of: Namespace


class Grouped(dict[str | None, "Value"]):
    """A table whose entries are also in groups, keyed by sets. Each group stands for the whole."""


KnownCall: TypeAlias = Callable[["Scope", Sequence["Value"], Mapping[str, "Value"]], "Value"]
"""Stands in for a function, and is given the caller's scope, the arguments and the keywords."""


@dataclass(slots=True, eq=False)
class Known:
    """An object whose behaviour a framework's profile supplies."""

    call: KnownCall | None = None
    attributes: Mapping[str, "Value"] = field(default_factory=dict)


Value: TypeAlias = (
    "Opaque | Pending | Module | Function | Class | Instance | Members | Prose | Known"
    " | str | int | list[Value] | dict[str | None, Value] | None"
)
"""An opaque item of a list, or a None key of a dict, stands for any number of further items."""


def items(value: Value) -> list[Value]:
    """What iterating over the value gives."""
    if isinstance(value, list):
        return value
    if isinstance(value, str):
        return list(value)
    if isinstance(value, dict):
        return [UNKNOWN if key is None else key for key in value]
    if isinstance(value, Members):
        names = sorted(value.of.names.keys() | value.of.possible)
        return [*names, UNKNOWN] if value.of.open else [*names]
    return [UNKNOWN]


def attribute(owner: Value, name: str) -> Value:
    owner = settled(owner)
    if isinstance(owner, Opaque):
        return Opaque(f"{owner.name}.{name}") if owner.name else UNKNOWN
    if isinstance(owner, (Module, Class)):
        if name == "__dict__":
            return Members(owner)
        found = _member(owner, name)
        return Pending(owner, name) if found is _MISSING else found
    if isinstance(owner, Known):
        return owner.attributes.get(name, UNKNOWN)
    if isinstance(owner, Function) and name == "__name__":
        return owner.summary.name or UNKNOWN
    return Pending(owner, name) if isinstance(owner, Pending) else UNKNOWN


def settled(value: Value, *, finally_: bool = False) -> Value:
    """What a pending attribute has become. In the end, one that never came is opaque."""
    if type(value) is not Pending:
        return value
    start = value
    wanted: list[str] = []
    for _ in range(_MAX_HOPS):
        if isinstance(value, Pending):
            wanted.append(value.name)
            value = value.owner
        elif not wanted:
            return value
        elif not isinstance(value, Module | Class):
            value = attribute(value, wanted.pop())
        elif (found := _member(value, wanted[-1])) is not _MISSING:
            wanted.pop()
            value = found
        elif finally_:
            value = Opaque(value.name) if isinstance(value, Module) else UNKNOWN
        else:
            return start
    return UNKNOWN if finally_ else start


def final(value: Value) -> Value:
    return settled(value, finally_=True) if type(value) is Pending else value


def dotted_name(value: Value) -> str:
    """Where it is defined or, for what was not read, how it was reached. It may be empty."""
    names: list[str] = []
    while isinstance(value, Pending):
        names.insert(0, value.name)
        value = value.owner
    if isinstance(value, Function | Class):
        return ".".join([value.module.name, value.summary.name, *names])
    return (
        ".".join([value.name, *names]) if isinstance(value, Module | Opaque) and value.name else ""
    )


def is_placeholder(value: Value) -> bool:
    """`class Missing: pass`, which stands in where the real class cannot be had."""
    return isinstance(value, Class) and not (value.bases or value.summary.body)


_MISSING = Opaque()
_MAX_HOPS = 200


def _member(owner: Module | Class, name: str) -> Value:
    if isinstance(owner, Class):
        if name == "__name__":
            return owner.summary.name
        if name == "__module__":
            return owner.module.name
        found = (each.names[name] for each in _lineage(owner) if name in each.names)
        return next(found, _MISSING)
    value = owner.names.get(name, _MISSING)
    if value is _MISSING or (isinstance(value, Pending) and value.owner is owner):
        if name == "__name__":
            return owner.name
        return owner.submodules.get(name, value)
    return value


def _lineage(cls: Class) -> Iterator[Class]:
    queue = [cls]
    for each in queue:
        yield each
        if len(queue) < _MAX_HOPS:
            queue += [base for base in each.bases if isinstance(base, Class)]
