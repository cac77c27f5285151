"""Following every way through a function's steps, to each `return` and `raise`.

Both sides of an undecided branch are followed and then joined, so the work is linear.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ingest.readers.python.linking.execution import Executor
from ingest.readers.python.linking.lazy.closures import Closure, Closures
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import (
    UNKNOWN,
    Namespace,
    Opaque,
    Pending,
    Value,
    items,
    settled,
)
from ingest.readers.python.parsing.steps import Branch, Define, For, Handler, Raise, Step, Try
from ingest.readers.python.summary import RESULT, Assign, Expression, Import, ImportFrom, Jump

Frame = dict[str, Value]

STRUCTURE = Opaque()
"""The import structure that an object was given, or anything that is made from it."""
PERHAPS = Opaque()
"""The value of a key that a table has on some ways only."""
WARNING = "<warning>"
"""Where a frame has the deprecation warning that was given on the way."""

_ERROR = "<error>"
_DEFAULTS: dict[str | None, Value] = {"None": None, "True": True, "False": False}
_BASES = {"KeyError": "LookupError", "ModuleNotFoundError": "ImportError"}


class Exit(NamedTuple):
    keyword: str
    frame: Frame
    error: str = ""
    message: str = ""
    statement: Raise | None = None


class Ended(Exception):
    """An expression certainly raises. Its exit has been recorded."""


class Flow(ABC):
    def __init__(self, program: Executor, closures: Closures) -> None:
        self.program = program
        self.closures = closures
        self.undecided = 0
        """How many of the blocks that are being followed may not run."""
        self.exits: list[Exit] = []
        self.unknown_calls = 0
        self.expects_any_error = False
        """An `except` block is also followed if its `try` calls something unknown."""

    @abstractmethod
    def reference(self, expression: Expression, scope: Scope) -> Value:
        """Return the value, as a `Pending` where it is a variable of a module."""

    @abstractmethod
    def truth(self, expression: Expression, scope: Scope) -> bool | None: ...

    @abstractmethod
    def text(self, expression: Expression, scope: Scope) -> str: ...

    @abstractmethod
    def assign(self, target: Expression, value: Value, scope: Scope) -> None: ...

    @abstractmethod
    def discard(self, expression: Expression, scope: Scope) -> None:
        """Follow an expression that is there for its effect."""

    def value(self, expression: Expression, scope: Scope) -> Value:
        return settled(self.reference(expression, scope))

    def follow(
        self,
        function: Closure,
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
        shared: Mapping[str, Value],
    ) -> list[Exit]:
        """Return the exits of a call whose frame starts with `shared`."""
        frame = {**shared, RESULT.name: None}
        for index, parameter in enumerate(function.signature.parameters):
            default = UNKNOWN if "**" in keywords else _DEFAULTS.get(parameter.default, UNKNOWN)
            by_position = parameter.positional and index < len(arguments)
            given = arguments[index] if by_position else keywords.get(parameter.name, default)
            frame[parameter.name] = given
        scope = Scope(function.module, Namespace(names=frame), function.outer)
        with self._collected() as exits:
            if self._block(function.steps, scope):
                self.exits.append(Exit("return", dict(frame)))
        # What the inner functions see from now on.
        _join(scope, [each.frame for each in exits if each.keyword == "return"])
        return exits

    def may_raise(self, error: str, scope: Scope) -> None:
        self.exits.append(Exit("raise", dict(scope.names), error))

    def raised(self, error: str, scope: Scope) -> Ended:
        self.may_raise(error, scope)
        return Ended()

    @contextmanager
    def _collected(self) -> Iterator[list[Exit]]:
        outer, self.exits = self.exits, []
        try:
            yield self.exits
        finally:
            self.exits = outer

    def _block(self, statements: Sequence[Step], scope: Scope) -> bool:
        """Return whether some way leads to the block's end."""
        try:
            return all(self._step(each, scope) for each in statements)
        except Ended:
            return False

    def _step(self, statement: Step, scope: Scope) -> bool:
        self.program.budget.spend(1)
        match statement:
            case Branch():
                return self._branch(statement, scope)
            case Assign((), expression):
                self.discard(expression, scope)
            case Assign(targets, expression):
                value = self.reference(expression, scope)
                for target in targets:
                    self.assign(target, value, scope)
            case Jump(keyword):
                self.exits.append(Exit(keyword, dict(scope.names)))
                return False
            case Raise(error, message):
                error = error or str(scope.names.get(_ERROR, ""))
                text = self.text(message, scope) if message else ""
                self.exits.append(Exit("raise", dict(scope.names), error, text, statement))
                return False
            case Try():
                return self._try(statement, scope)
            case For():
                return self._loop(statement, scope)
            case Import() | ImportFrom():
                self.unknown_calls += 1
                self.program.run_import(statement, scope)
            case Define(node):
                scope.names[node.name] = self.closures.inner(node, scope)
        return True

    def _from(self, frame: Frame, statements: Sequence[Step], scope: Scope) -> list[Frame]:
        """Follow a block from a frame, and return the frame at its end, if that is reached."""
        _join(scope, [frame])
        self.undecided += 1
        is_passed = self._block(statements, scope)
        self.undecided -= 1
        return [dict(scope.names)] if is_passed else []

    def _branch(self, statement: Branch, scope: Scope) -> bool:
        taken = self.truth(statement.test, scope)
        if taken is not None:
            return self._block(statement.body if taken else statement.otherwise, scope)
        before = dict(scope.names)
        ends = self._from(before, statement.body, scope)
        return _join(scope, ends + self._from(before, statement.otherwise, scope))

    def _try(self, statement: Try, scope: Scope) -> bool:
        before, calls = dict(scope.names), self.unknown_calls
        with self._collected() as exits:
            passed = self._block(statement.body, scope)
        may_fail = self.expects_any_error and calls != self.unknown_calls
        ends = self._from(dict(scope.names), statement.otherwise, scope) if passed else []
        for handler in statement.handlers:
            caught = [each.frame | {_ERROR: each.error} for each in exits if _takes(handler, each)]
            exits = [each for each in exits if not _takes(handler, each)]
            if _join(scope, caught + [before] * may_fail):
                ends += self._from(dict(scope.names), handler.body, scope)
        self.exits += exits
        return _join(scope, ends)

    def _loop(self, loop: For, scope: Scope) -> bool:
        iterable = self.value(loop.iterable, scope)
        found = [STRUCTURE] if iterable is STRUCTURE else list(items(iterable))
        ends: list[Frame] = []
        for item in found:
            skipped = [dict(scope.names)] if item is UNKNOWN or item is STRUCTURE else []
            self.assign(loop.target, item, scope)
            with self._collected() as exits:
                going_on = [dict(scope.names)] if self._block(loop.body, scope) else []
            going_on += (each.frame for each in exits if each.keyword == "continue")
            ends += (each.frame for each in exits if each.keyword == "break")
            self.exits += (each for each in exits if each.keyword in ("return", "raise"))
            if not _join(scope, going_on + skipped):
                return _join(scope, ends)
        return _join(scope, [*ends, dict(scope.names)])


def joined(frames: Sequence[Frame]) -> Frame:
    """Return what is known where several ways meet."""
    found = dict(frames[0])
    for frame in frames[1:]:
        for name, value in frame.items():
            found[name] = either(found[name], value) if name in found else value
    if not all(frame.get(WARNING) for frame in frames):
        found.pop(WARNING, None)
    elif len(frames) > 1:
        found[WARNING] = frames[0][WARNING]
    return found


def either(one: Value, other: Value) -> Value:
    if one is other or (isinstance(one, str | list | dict) and one == other):
        return one
    if isinstance(one, Pending) and settled(one) is settled(other):
        return one
    is_made_up = all(each is STRUCTURE or each in ([], {}) for each in (one, other))
    if is_made_up:
        return STRUCTURE
    if isinstance(one, dict) and isinstance(other, dict):
        both = {key: either(one[key], other[key]) for key in one if key in other}
        return dict.fromkeys([*one, *other], PERHAPS) | both
    return PERHAPS if one is PERHAPS or other is PERHAPS else UNKNOWN


def _join(scope: Scope, frames: Sequence[Frame]) -> bool:
    """Put the scope where the frames meet, and return whether there is any."""
    if frames:
        frame = joined(frames)
        scope.names.clear()
        scope.names.update(frame)
    return bool(frames)


def _takes(handler: Handler, leaving: Exit) -> bool:
    kinds = {leaving.error, _BASES.get(leaving.error), "Exception", "BaseException"}
    return leaving.keyword == "raise" and not kinds.isdisjoint(handler.errors)
