"""Following the statements of a decorator, and binding the parameters of what it calls."""

import ast
from collections.abc import Sequence

from ingest.readers.python.linking.importing import Program
from ingest.readers.python.linking.scope import Scope
from ingest.readers.python.linking.values import UNKNOWN, Namespace
from ingest.readers.python.parsing.behaviour import import_from
from ingest.readers.python.parsing.bodies import FunctionNode
from ingest.readers.python.parsing.spelling import default_text
from ingest.readers.python.summary import Import
from ingest.readers.python.wrapping.expressions import Evaluator
from ingest.readers.python.wrapping.symbols import (
    Argument,
    Arguments,
    Closure,
    Frame,
    Mark,
    Object,
    Passed,
    Symbol,
    Table,
    Unpacked,
    either,
    items,
    options,
    truth,
)


class Executor(Evaluator):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        self.constructors: list[Symbol] = []
        """What was assigned to the target's `__init__`."""
        self.wrapped: dict[ast.AST, Symbol] = {}
        """What each function says that it wraps."""

    def defined(self, node: FunctionNode, frame: Frame) -> Symbol:
        found: Symbol = Closure(node, frame)
        for decorator in reversed(node.decorator_list):
            found = self.call(self.evaluate(decorator, frame), Passed((found,)))
        return found

    def run_closure(self, closure: Closure, passed: Passed) -> Symbol:
        node, outer = closure.node, closure.frame
        frame = Frame(Scope(outer.scope.module, Namespace(), outer.scope), outer, node)
        self._bind_positional(frame, node.args, passed)
        self._bind_keywords(frame, node.args, passed)
        if isinstance(node, ast.Lambda):
            return self.evaluate(node.body, frame)
        self._run(node.body, frame)
        return either(frame.results or [None])

    def _bind_positional(self, frame: Frame, declared: ast.arguments, passed: Passed) -> None:
        pending = list(passed.positional)
        for parameter in (*declared.posonlyargs, *declared.args):
            match pending[:1]:
                case [Unpacked(Arguments(start))]:
                    frame.names[parameter.arg] = Argument(parameter.arg, start)
                    pending[0] = Unpacked(Arguments(start + 1))
                case [Unpacked()]:
                    frame.names[parameter.arg] = UNKNOWN
                case [value]:
                    frame.names[parameter.arg] = value
                    del pending[0]
        if declared.vararg:
            match pending:
                case [Unpacked(Arguments() as rest)]:
                    frame.names[declared.vararg.arg] = rest
                case _:
                    frame.names[declared.vararg.arg] = tuple(pending)

    def _bind_keywords(self, frame: Frame, declared: ast.arguments, passed: Passed) -> None:
        given = dict(passed.keywords)
        from_caller = ("**", Mark.KEYWORDS) in passed.keywords
        positional = [*declared.posonlyargs, *declared.args]
        missing = [None] * (len(positional) - len(declared.defaults))
        defaults = (*missing, *declared.defaults, *declared.kw_defaults)
        for parameter, default in zip((*positional, *declared.kwonlyargs), defaults, strict=True):
            name = parameter.arg
            if name in given:
                frame.names[name] = given.pop(name)
            elif name in frame.names:
                continue
            elif from_caller and declared.kwarg:
                frame.names[name] = self.trace.take(name, default_text(default) or "...", frame)
            elif default and "**" not in given:
                frame.names[name] = self.evaluate(default, frame.outer or frame)
            else:
                frame.names[name] = UNKNOWN
        if declared.kwarg:
            others = [(UNKNOWN if key == "**" else key, value) for key, value in given.items()]
            if from_caller:
                self.update(Table(tuple(each for each in others if each[1] is not Mark.KEYWORDS)))
            frame.names[declared.kwarg.arg] = Mark.KEYWORDS if from_caller else Table(tuple(others))

    def _run(self, body: Sequence[ast.stmt], frame: Frame) -> bool:
        """Gives whether the block certainly ends in a `return` or a `raise`."""
        self.spend(len(body))
        return any(self._statement(each, frame) for each in body)

    def _statement(self, node: ast.stmt, frame: Frame) -> bool:
        match node:
            case ast.Return(value):
                frame.results.append(self.evaluate(value, frame))
                return True
            case ast.Raise():
                return True
            case ast.Expr(value):
                self.evaluate(value, frame)
            case ast.Assign(targets, value):
                found = self.evaluate(value, frame)
                for target in targets:
                    self.assign(target, found, frame)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.evaluate(value, frame), frame)
            case ast.AugAssign(target, operator, value):
                self.assign(target, self.evaluate(ast.BinOp(target, operator, value), frame), frame)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.assign(ast.Name(node.name), self.defined(node, frame), frame)
            case ast.ClassDef():
                frame.names[node.name] = UNKNOWN
            case ast.Delete(targets):
                for each in targets:
                    self._delete(each, frame)
            case ast.ImportFrom():
                self.program.run([import_from(node)], frame.scope)
            case ast.Import(names):
                self.program.run([Import(each.name, each.asname) for each in names], frame.scope)
            case _:
                return self._compound(node, frame)
        return False

    def _compound(self, node: ast.stmt, frame: Frame) -> bool:
        match node:
            case ast.If(test, body, otherwise):
                taken = truth(self.evaluate(test, frame))
                if taken is None:
                    return self._any_of([body, otherwise], frame)
                return self._run(body if taken else otherwise, frame)
            case ast.With(managers, body) | ast.AsyncWith(managers, body):
                for each in managers:
                    self.evaluate(each.context_expr, frame)
                    if each.optional_vars:
                        self.assign(each.optional_vars, UNKNOWN, frame)
                return self._run(body, frame)
            case ast.Try() | ast.TryStar():
                handlers = [each.body for each in node.handlers]
                ends = self._any_of([node.body + node.orelse, *handlers], frame)
                return self._run(node.finalbody, frame) or ends
            case ast.For() | ast.AsyncFor():
                for item in items(self.forced(self.evaluate(node.iter, frame))):
                    self.assign(node.target, item, frame)
                    self._any_of([node.body, []], frame)
            case ast.While(_, body):
                self._any_of([body, []], frame)
            case ast.Match(_, cases):
                self._any_of([*(each.body for each in cases), []], frame)
        return False

    def _any_of(self, blocks: Sequence[Sequence[ast.stmt]], frame: Frame) -> bool:
        """Afterwards each name has any of the values that a block which goes on leaves it with."""
        before, after = frame.names, []
        for block in blocks:
            self.spend(len(before) // 10)
            frame.names = dict(before)
            if not self._run(block, frame):
                after.append(frame.names)
            else:
                # What it returned may still refer to the names that only it bound.
                before = frame.names | before
        names = dict.fromkeys(name for each in after for name in each)
        frame.names = before | {
            name: either(each[name] for each in after if name in each) for name in names
        }
        return not after

    def assign(self, target: ast.expr, value: Symbol, frame: Frame) -> None:
        match target:
            case ast.Name(name):
                frame.names[name] = value
            case ast.Starred(inner):
                self.assign(inner, UNKNOWN, frame)
            case ast.Tuple(targets) | ast.List(targets):
                for index, each in enumerate(targets):
                    parts = [_part(one, index, len(targets)) for one in options(self.forced(value))]
                    self.assign(each, either(parts), frame)
            case ast.Attribute(owner, name):
                self.set_attribute(self.evaluate(owner, frame), name, value)
            case ast.Subscript(owner, key):
                for container in options(self.evaluate(owner, frame)):
                    if container is Mark.KEYWORDS:
                        self.trace.give(self.evaluate(key, frame), value)
                    elif isinstance(container, Table):
                        self.spend(len(container.pairs))
                        pair = self.evaluate(key, frame), UNKNOWN
                        self.assign(owner, Table((*container.pairs, pair)), frame)

    def set_attribute(self, owner: Symbol, name: Symbol, value: Symbol) -> None:
        if isinstance(owner, Object) and isinstance(name, str):
            owner.attributes[name] = either([owner.attributes.get(name, value), value])
        elif owner is Mark.TARGET and name == "__init__":
            self.constructors.append(value)
        elif isinstance(owner, Closure) and name == "__wrapped__":
            self.wrapped[owner.node] = value

    def _delete(self, target: ast.expr, frame: Frame) -> None:
        match target:
            case ast.Subscript(owner, key) if Mark.KEYWORDS in options(self.evaluate(owner, frame)):
                self.trace.take(self.forced(self.evaluate(key, frame)), "...", frame)


def _part(value: Symbol, index: int, count: int) -> Symbol:
    if isinstance(value, tuple) and len(value) == count and value == items(value):
        return value[index]
    return Mark.OWN if value is Mark.OWN else UNKNOWN
