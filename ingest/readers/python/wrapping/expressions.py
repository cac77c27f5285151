"""The symbol that an expression inside a decorator stands for."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from catalog.model.ops.signature import Doubt
from ingest.readers.python.linking.values import UNKNOWN, Opaque
from ingest.readers.python.parsing.spelling import last_name, literal_text
from ingest.readers.python.wrapping.symbols import (
    Arguments,
    Closure,
    Either,
    Frame,
    Mark,
    Partial,
    Passed,
    Symbol,
    Table,
    Unpacked,
    compared,
    either,
    items,
    options,
    subscripted,
    truth,
    unpacked,
)
from ingest.readers.python.wrapping.trace import Trace

MAX_STEPS = 20_000

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class TooLong(Exception):
    """Following the decorator takes more than MAX_STEPS, so what it does is not known."""


class Evaluator(ABC):
    def __init__(self) -> None:
        self.trace = Trace()
        self._steps = 0

    @abstractmethod
    def call(self, callee: Symbol, passed: Passed) -> Symbol: ...

    @abstractmethod
    def forced(self, symbol: Symbol) -> Symbol:
        """The result of a call that was deferred."""

    @abstractmethod
    def named(self, name: str, frame: Frame) -> Symbol: ...

    @abstractmethod
    def attribute(self, owner: Symbol, name: str) -> Symbol: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Symbol, frame: Frame) -> None: ...

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooLong

    def evaluate(self, node: ast.expr | None, frame: Frame) -> Symbol:
        self.spend()
        match node:
            case None:
                return None
            case ast.Name(name):
                return self.named(name, frame)
            case ast.Constant(str() | int() | None as value):
                return value
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner, frame), name)
            case ast.Call():
                return self._call(node, frame)
            case ast.Lambda():
                return Closure(node, frame)
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return self._sequence(parts, frame)
            case ast.Dict(keys, values):
                return self._table(keys, values, frame)
            case ast.Subscript(owner, key):
                return subscripted(self.forced(self.evaluate(owner, frame)), self._key(key, frame))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehend(node, frame)
        return self._operate(node, frame)

    def _operate(self, node: ast.expr, frame: Frame) -> Symbol:
        match node:
            case ast.IfExp(test, body, otherwise):
                taken = truth(self.evaluate(test, frame))
                branches = {True: [body], False: [otherwise], None: [body, otherwise]}[taken]
                return either([self.evaluate(each, frame) for each in branches])
            case ast.BoolOp(operator, operands):
                return either(list(self._until(isinstance(operator, ast.Or), operands, frame)))
            case ast.UnaryOp(ast.Not(), operand):
                known = truth(self.evaluate(operand, frame))
                return UNKNOWN if known is None else not known
            case ast.Compare(left, [operator], [right]):
                return compared(operator, self.evaluate(left, frame), self.evaluate(right, frame))
            case ast.BinOp(left, operator, right):
                return self._combine(
                    operator, self.evaluate(left, frame), self.evaluate(right, frame)
                )
            case ast.NamedExpr(target, value):
                self.assign(target, found := self.evaluate(value, frame), frame)
                return found
            case ast.Await(value):
                return self.evaluate(value, frame)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) and not isinstance(node, ast.JoinedStr):
                self.evaluate(child, frame)
        return UNKNOWN

    def _until(self, stop: bool, operands: Sequence[ast.expr], frame: Frame) -> Iterator[Symbol]:
        """What `or`, which stops at True, or `and` may give."""
        for operand in operands:
            value = self.evaluate(operand, frame)
            known = truth(value)
            if known is stop or operand is operands[-1]:
                yield value
                return
            if known is None:
                yield value if stop else False

    def _combine(self, operator: ast.operator, left: Symbol, right: Symbol) -> Symbol:
        if isinstance(operator, ast.BitOr) and Mark.KEYWORDS in (left, right):
            self.update(right if left is Mark.KEYWORDS else left)
            return Mark.KEYWORDS
        sides = (*options(left), *options(right))
        if isinstance(operator, ast.Add) and any(isinstance(each, tuple) for each in sides):
            joined = (*unpacked(left), *unpacked(right))
            self.spend(len(items(joined)))
            return joined
        return Mark.OWN if left is Mark.OWN and right is Mark.OWN else UNKNOWN

    def update(self, source: Symbol) -> None:
        """`kwargs.update(source)`"""
        if source is not Mark.KEYWORDS:
            for key, value in source.pairs if isinstance(source, Table) else [(UNKNOWN, UNKNOWN)]:
                self.trace.give(key, value)

    def _key(self, node: ast.expr, frame: Frame) -> "Symbol | slice":
        if isinstance(node, ast.Slice):
            return slice(
                *(self.evaluate(each, frame) for each in (node.lower, node.upper, node.step))
            )
        return self.evaluate(node, frame)

    def _sequence(self, parts: Sequence[ast.expr], frame: Frame) -> tuple[Symbol, ...]:
        found: list[Symbol] = []
        for part in parts:
            if isinstance(part, ast.Starred):
                found += unpacked(self.forced(self.evaluate(part.value, frame)))
            else:
                found.append(self.evaluate(part, frame))
        # A tuple is hashed whole, so one that doubles at each step has to cost as much.
        self.spend(_size(tuple(found)))
        return tuple(found)

    def _table(
        self, keys: Sequence[ast.expr | None], values: Sequence[ast.expr], frame: Frame
    ) -> Symbol:
        pairs: list[tuple[Symbol, Symbol]] = []
        has_keywords = False
        for key, node in zip(keys, values, strict=True):
            value = self.evaluate(node, frame)
            if key:
                pairs.append((self.evaluate(key, frame), value))
            elif value is Mark.KEYWORDS:
                has_keywords = True
            else:
                pairs += value.pairs if isinstance(value, Table) else [(UNKNOWN, UNKNOWN)]
        self.spend(_size(tuple(pairs)))
        if has_keywords:
            self.update(Table(tuple(pairs)))
        return Mark.KEYWORDS if has_keywords else Table(tuple(pairs))

    def _comprehend(self, node: Comprehension, frame: Frame) -> Symbol:
        loop, *further = node.generators
        if isinstance(node, ast.DictComp) and self._copies_keywords(node, frame):
            return Mark.KEYWORDS
        source = self.forced(self.evaluate(loop.iter, frame))
        inner = Frame(frame.scope, frame, frame.node)
        found: list[tuple[Symbol, ...]] = []
        for item in items(source):
            self.assign(loop.target, item, inner)
            for each in further:
                self.assign(each.target, UNKNOWN, inner)
            if all(truth(self.evaluate(each, inner)) is not False for each in loop.ifs):
                parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
                found.append(tuple(self.evaluate(each, inner) for each in parts))
        self.spend(_size(tuple(found)))
        if isinstance(node, ast.DictComp):
            return Table(tuple((key, value) for key, value in found))
        if isinstance(source, Arguments) and not (loop.ifs or further):
            return source
        return (Unpacked(tuple(each[0] for each in found)),)

    def _copies_keywords(self, node: ast.DictComp, frame: Frame) -> bool:
        """`{name: ... for name, value in kwargs.items()}`, perhaps without the private ones."""
        match node.key, node.generators:
            case ast.Name(key), [
                ast.comprehension(
                    ast.Tuple([ast.Name(name), _]), ast.Call(ast.Attribute(owner, "items")), tests
                )
            ] if key == name and self.evaluate(owner, frame) is Mark.KEYWORDS:
                is_copy = all(map(_leaves_out_private, tests))
                if is_copy and tests:
                    self.trace.doubts.add(Doubt.PRIVATE_KEYWORDS)
                return is_copy
        return False

    def _call(self, node: ast.Call, frame: Frame) -> Symbol:
        owner: Symbol = None
        if isinstance(node.func, ast.Attribute):
            owner = self.forced(self.evaluate(node.func.value, frame))
        positional = self._sequence(node.args, frame)
        keywords: list[tuple[str, Symbol]] = []
        for each in node.keywords:
            value = self.evaluate(each.value, frame)
            if each.arg is None and isinstance(value, Table):
                keywords += [(k if isinstance(k, str) else "**", v) for k, v in value.pairs]
            else:
                keywords.append((each.arg or "**", value))
        passed = Passed(positional, tuple(keywords))
        # The package may have its own spelling of these two.
        if last_name(node) in ("wraps", "update_wrapper"):
            return self.call(Opaque(f"functools.{last_name(node)}"), passed)
        if not isinstance(node.func, ast.Attribute):
            return self.call(self.evaluate(node.func, frame), passed)
        return either([self._method(each, node, passed, frame) for each in options(owner)])

    def _method(self, owner: Symbol, node: ast.Call, passed: Passed, frame: Frame) -> Symbol:
        assert isinstance(node.func, ast.Attribute)
        name = node.func.attr
        match owner, name, passed.positional:
            case Mark.KEYWORDS, "pop", [key, *_]:
                default = literal_text(node.args[1]) if len(node.args) > 1 else None
                return self.trace.take(self.forced(key), default or "...", frame)
            case Mark.KEYWORDS, "get", [key, *_]:
                return subscripted(owner, key)
            case Mark.KEYWORDS, "setdefault", [key, value]:
                self.trace.give(key, value)
            case Mark.KEYWORDS, "update", sources:
                for each in (*sources, Table(passed.keywords)):
                    self.update(each)
            case Mark.KEYWORDS, "clear" | "popitem", _:
                self.trace.doubts.add(Doubt.KEYWORDS)
            case Mark.KEYWORDS | Table() | tuple() | Arguments(), "copy", _:
                return owner
            case Mark.OWN, "bind", _:
                self.trace.binds = self.trace.binds or ("**", Mark.KEYWORDS) in passed.keywords
                return Mark.OWN
            case Table(pairs), "items", _:
                return pairs
            case Table(pairs), "keys" | "values", _:
                return tuple(pair[name == "values"] for pair in pairs)
            case Table(), "get", [key, *_]:
                return subscripted(owner, key)
            case tuple(earlier), "append" | "add" | "insert" | "extend" | "update", [*_, added]:
                more = unpacked(added) if name in ("extend", "update") else (added,)
                self.spend(_size(grown := (*earlier, *more)))
                self.assign(node.func.value, (Unpacked(grown),), frame)
            case Arguments() | Table(), "append" | "insert" | "extend" | "pop" | "update", _:
                self.assign(node.func.value, UNKNOWN, frame)
            case _:
                return self.call(self.attribute(owner, name), passed)
        return UNKNOWN


def _leaves_out_private(test: ast.expr) -> bool:
    match test:
        case ast.UnaryOp(ast.Not(), ast.Call(ast.Attribute(_, "startswith"), [ast.Constant("_")])):
            return True
    return False


def _size(symbol: Symbol) -> int:
    match symbol:
        case tuple(parts) | Table(parts) | Either(parts):
            return 1 + sum(map(_size, parts))
        case Unpacked(of):
            return _size(of)
        case Partial(callee, passed):
            return _size((callee, passed.positional, passed.keywords))
    return 1
