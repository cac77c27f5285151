"""What a name can stand for inside a decorator, beside constants and the package's own values."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import UNKNOWN, Class, Function, Module, Opaque
from ingest.readers.python.parsing.bodies import FunctionNode

MAX_OPTIONS = 16


class Mark(Enum):
    TARGET = auto()
    """What is decorated or, if that is a class, its `__init__`."""
    KEYWORDS = auto()
    """The caller's `**kwargs`, or a copy."""
    OWN = auto()
    """Something worked out from the target, such as the name of one of its parameters."""
    MADE = auto()
    """What code that was not read made of a function."""


@dataclass(frozen=True)
class Arguments:
    """The caller's `*args`, from this one on."""

    start: int = 0


@dataclass(frozen=True)
class Argument:
    """What the caller passed for a wrapper's parameter, or under a keyword that it took out."""

    name: str | None
    index: int | None = None


@dataclass(frozen=True)
class Table:
    """A dict."""

    pairs: tuple[tuple["Symbol", "Symbol"], ...]


@dataclass(frozen=True)
class Either:
    options: tuple["Symbol", ...]


@dataclass(frozen=True)
class Passed:
    """The arguments of a call. The keyword `**` stands for any that are unpacked."""

    positional: tuple["Symbol", ...] = ()
    keywords: tuple[tuple[str, "Symbol"], ...] = ()

    @property
    def values(self) -> Iterator["Symbol"]:
        for each in (*self.positional, *(value for _, value in self.keywords)):
            yield from options(each.of if isinstance(each, Unpacked) else each)

    def then(self, later: "Passed") -> "Passed":
        return Passed(self.positional + later.positional, self.keywords + later.keywords)


@dataclass(frozen=True)
class Unpacked:
    """`*value`, among a call's arguments or in a tuple."""

    of: "Symbol"


@dataclass(frozen=True)
class Partial:
    """A callable with some of its arguments, as a bound method is."""

    callee: "Symbol"
    passed: Passed


@dataclass(eq=False)
class Deferred:
    """A call that is followed only if its result turns out to matter."""

    callee: "Symbol"
    passed: Passed
    result: "list[Symbol]" = field(default_factory=list)


@dataclass(eq=False)
class Frame:
    scope: Scope
    """Where the names that no function binds are looked up."""
    outer: "Frame | None" = None
    node: FunctionNode | ast.Lambda | None = None
    names: dict[str, "Symbol"] = field(default_factory=dict)
    results: list["Symbol"] = field(default_factory=list)


@dataclass(frozen=True)
class Closure:
    node: FunctionNode | ast.Lambda
    frame: Frame
    wraps: bool = False
    """`functools.wraps` says that it takes what it wraps takes."""


@dataclass(eq=False)
class Object:
    of: Class
    attributes: dict[str, "Symbol"] = field(default_factory=dict)


Symbol: TypeAlias = (
    "Mark | Arguments | Argument | Table | Either | Unpacked | Partial | Deferred | Closure"
    " | Object | Opaque | Module | Function | Class | tuple[Symbol, ...] | str | int | None"
)


def options(symbol: Symbol) -> tuple[Symbol, ...]:
    return symbol.options if isinstance(symbol, Either) else (symbol,)


def either(symbols: Iterable[Symbol]) -> Symbol:
    found = tuple(dict.fromkeys(option for each in symbols for option in options(each)))
    if len(found) == 1:
        return found[0]
    return Either(found) if 0 < len(found) <= MAX_OPTIONS else UNKNOWN


def is_function(symbol: Symbol) -> bool:
    """The target, or something that may wrap it."""
    return symbol in (Mark.TARGET, Mark.MADE) or isinstance(symbol, Closure | Partial)


def is_constant(symbol: object) -> bool:
    return isinstance(symbol, str | int | None)


def items(symbol: Symbol) -> tuple[Symbol, ...]:
    """What iterating gives. One that is UNKNOWN or OWN may stand for any number."""
    match symbol:
        case tuple():
            return tuple(
                item
                for each in symbol
                for item in (items(each.of) if isinstance(each, Unpacked) else (each,))
            )
        case Table(pairs):
            return tuple(key for key, _ in pairs)
        case Either(several):
            return tuple(dict.fromkeys(item for each in several for item in items(each)))
    return (Mark.OWN if symbol is Mark.OWN else UNKNOWN,)


def unpacked(symbol: Symbol) -> tuple[Symbol, ...]:
    """What `*symbol` adds to a tuple or a call."""
    return symbol if isinstance(symbol, tuple) else (Unpacked(symbol),)


def truth(symbol: Symbol) -> bool | None:
    match symbol:
        case Either(several):
            found = set(map(truth, several))
            return found.pop() if len(found) == 1 else None
        case str() | int() | None:
            return bool(symbol)
    return True if is_function(symbol) else None


def compared(operator: ast.cmpop, left: Symbol, right: Symbol) -> Symbol:
    """True or False where the operands settle it."""
    if isinstance(left, Either):
        return either(compared(operator, each, right) for each in left.options)
    if not isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq) or not is_constant(right):
        return UNKNOWN
    if is_constant(left):
        is_same = left == right
    elif is_function(left) or isinstance(left, tuple | Table | Function | Class | Object):
        is_same = False
    else:
        return UNKNOWN
    return is_same == isinstance(operator, ast.Is | ast.Eq)


def subscripted(owner: Symbol, key: "Symbol | slice") -> Symbol:
    match owner, key:
        case Either(several), _:
            return either(subscripted(each, key) for each in several)
        case Arguments(start), slice(start=int(skipped), stop=None, step=None):
            return Arguments(start + skipped)
        case Arguments(start), int(index):
            return Argument(None, start + index)
        case Mark.KEYWORDS, str(name):
            return Argument(name)
        case tuple(), slice():
            return (Unpacked(owner),)
        case tuple(several), int(index) if index < len(several) and several == items(several):
            return several[index]
        case tuple(), _:
            return either(items(owner))
        case Table(pairs), _:
            return either(value for each, value in pairs if each == key or not is_constant(key))
    return Mark.OWN if owner is Mark.OWN else UNKNOWN
