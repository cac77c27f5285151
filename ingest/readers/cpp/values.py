"""What a C++ expression evaluates to.

Numbers, booleans and strings are Python's. A vector, array, pair or tuple is a list, and a map a
dict. `None` is what was never given a value.
"""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from tree_sitter import Node

from ingest.readers.cpp.syntax import text_of

MOST_STEPS = 1_000_000
"""Of one file. An element of a list that is made or copied is a step too."""


class Unfollowable(Exception):
    """The code does something that is not understood, so nothing is known of its result."""

    @classmethod
    def at(cls, node: Node) -> "Unfollowable":
        code = " ".join(text_of(node).split())
        return cls(f"cannot follow `{code if len(code) <= 60 else code[:57] + '...'}`")


class StepBudget:
    def __init__(self) -> None:
        self._left = MOST_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= max(steps, 1)
        if self._left < 0:
            raise Unfollowable(f"it takes more than {MOST_STEPS:,} steps")


@dataclass(frozen=True)
class Symbol:
    """An enumerator whose number is not known."""

    name: str


class LValue(NamedTuple):
    """Where a value is kept: what a reference refers to."""

    holder: Any
    key: Any

    @classmethod
    def of(cls, value: Any) -> "LValue":
        return cls([value], 0)

    @property
    def value(self) -> Any:
        return self.holder[self.key]


Scope = ChainMap[str, Any]
"""The LValue of each variable, and the Instance at `this`."""


@dataclass(frozen=True)
class Position:
    """An iterator. Two are equal only in the very same list."""

    items: list[Any] = field(compare=False)
    offset: int


class Closure(NamedTuple):
    """A function or a lambda, with what it can see."""

    node: Node
    scope: Scope


class LazyArguments(Protocol):
    """Evaluated only when asked for, so that what does not matter need not be understood."""

    def __call__(self, first: int | None = None) -> Sequence[Any]: ...


class Foreign:
    """An object of a class from outside the sources, which the caller stands in for."""

    def call(self, method: str, arguments: LazyArguments) -> Any:
        raise NotImplementedError

    def has(self, method: str) -> bool:
        """Whether a subclass means this method by its bare name."""
        return False

    def copy(self) -> "Foreign":
        return self


@dataclass
class Instance:
    """An object of a class that the sources define."""

    fields: dict[str, LValue] = field(default_factory=dict)
    methods: dict[str, list[Node]] = field(default_factory=dict)
    base: Foreign | None = None


def copied(value: Any, budget: StepBudget) -> Any:
    if isinstance(value, list):
        budget.spend(len(value))
        return [each if type(each) in (int, Symbol) else copied(each, budget) for each in value]
    if isinstance(value, dict):
        budget.spend(len(value))
        return {key: copied(each, budget) for key, each in value.items()}
    if isinstance(value, Instance):
        budget.spend(len(value.fields))
        fields = {
            name: LValue.of(copied(each.value, budget)) for name, each in value.fields.items()
        }
        return Instance(fields, value.methods, value.base and value.base.copy())
    return value.copy() if isinstance(value, Foreign) else value


def number(value: Any) -> int | float:
    if not isinstance(value, int | float):
        raise Unfollowable("a number is not known")
    return value
