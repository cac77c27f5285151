"""Recognising code that asks what the framework has before it uses it."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from catalog.check.code.references import Circumstances, Reference, Signal
from catalog.check.code.scopes import Scope

GUARD = "<guard>"

_PROBES = frozenset(
    {"hasattr", "getattr", "dir", "vars", "isinstance", "signature", "getfullargspec"}
)
"""Functions that look into their first argument."""
_CONVERTERS = frozenset(
    {"all", "any", "bool", "callable", "float", "int", "list", "map", "parse", "str", "tuple"}
)
_PARTS_OF_AN_ANSWER = frozenset(
    {"major", "minor", "micro", "release", "parameters", "args", "split", "startswith"}
)
_TELLING_NAME = re.compile(
    r"(?i:(?<!con)(?<!in)version|(^|_)ver($|_))"
    r"|^_*HA(S|VE)_[A-Z]|_AVAILABLE$|^is_\w+_available$|^TYPE_CHECKING$|^find_spec$"
)
# A bare `version` is as often a model's.
_UNTELLING_NAME = re.compile(r"(?i:_*py(thon)?_?version)|ver(sion)?$")
MISSING_FEATURE = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"})
_ANYTHING = frozenset({"Exception", "BaseException"})
_CATCHERS = frozenset({"suppress", "raises", "assertRaises", "assertRaisesRegex"})
_EXITS = frozenset({"exit", "_exit", "quit", "skip", "skipTest"})
_CALLED_BY_THE_FRAMEWORK = re.compile(r"__\w+__|construct|forward")


def last_name(node: ast.expr | None) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def signals(test: ast.expr, scope: Scope) -> frozenset[Signal]:
    """What the truth of an expression depends on."""
    return frozenset(_signals(test, scope))


def _signals(node: ast.expr, scope: Scope) -> Iterator[Signal]:
    parts: Iterable[ast.expr] = ()
    match node:
        case ast.Name() | ast.Attribute() if _is_telling(node):
            yield GUARD
        case ast.Name(name):
            yield scope.flag(name)
        case ast.Attribute(owner, "__dict__" | "__all__" | "__code__"):
            yield from filter(None, [scope.named(owner)])
        case ast.Attribute(owner, name):
            yield name
            if name in _PARTS_OF_AN_ANSWER or not isinstance(owner, ast.Name):
                parts = [owner]
        case ast.Call(function, [subject, *_]) if last_name(function) in _PROBES:
            yield from filter(None, [scope.named(subject)])
            match node.args:
                case [_, ast.Constant("__version__"), *_]:
                    yield GUARD
        case ast.Call(function) if last_name(function) == "version":
            yield GUARD
        case ast.Call(function, arguments):
            converts = last_name(function) in _CONVERTERS
            parts = [function, *(a for a in arguments if converts or last_name(a) == "__version__")]
        case ast.Subscript(value) | ast.UnaryOp(_, value) | ast.NamedExpr(_, value):
            parts = [value]
        case ast.GeneratorExp(item, [loop, *_]) | ast.ListComp(item, [loop, *_]):
            parts = [item, loop.iter]
        case ast.BoolOp(_, operands) | ast.Tuple(operands):
            parts = operands
        case ast.Compare(left, _, others):
            parts = [left, *others]
        case ast.IfExp(test, ast.Constant(), _) | ast.IfExp(test, _, ast.Constant()):
            parts = [test]
    for part in parts:
        yield from _signals(part, scope)


def _is_telling(node: ast.Name | ast.Attribute) -> bool:
    """Its name alone says that it is about a release: `__version__`, `HAS_MINT`."""
    name = last_name(node)
    about_python = isinstance(node, ast.Attribute) and last_name(node.value) == "sys"
    return bool(_TELLING_NAME.search(name)) and not (about_python or _UNTELLING_NAME.match(name))


def exception_names(caught: Iterable[ast.expr | None]) -> set[str]:
    """Those that a missing or changed op can raise. `None` is a bare `except`."""
    names = set()
    for each in caught:
        types = each.elts if isinstance(each, ast.Tuple) else [each]
        names |= {"BaseException" if one is None else last_name(one) for one in types}
    return names & (MISSING_FEATURE | _ANYTHING)


def caught_by(context: ast.expr) -> list[ast.expr]:
    """By `with suppress(...)` and its like."""
    is_catcher = isinstance(context, ast.Call) and last_name(context.func) in _CATCHERS
    return context.args if isinstance(context, ast.Call) and is_catcher else []


def leaves(block: list[ast.stmt]) -> bool:
    """What follows the block's own statement is not reached through it."""
    match block[-1:]:
        case [ast.Return() | ast.Raise() | ast.Continue() | ast.Break()]:
            return True
        case [ast.Expr(ast.Call(function))]:
            return last_name(function) in _EXITS
        case [ast.If(_, body, otherwise)]:
            return leaves(body) and leaves(otherwise)
    return False


class Flags:
    """Which names carry the answer of a guard, and which are only used behind one."""

    def __init__(self) -> None:
        self._followers: dict[Signal, set[str]] = defaultdict(set)
        self._mentions: dict[str, set[Circumstances]] = defaultdict(set)

    def derive(self, name: str, signals: Iterable[Signal]) -> None:
        for signal in () if _CALLED_BY_THE_FRAMEWORK.fullmatch(name) else signals:
            self._followers[signal].add(name)

    def mention(self, name: str, circumstances: Circumstances) -> None:
        self._mentions[name].add(circumstances)

    def judge(self, is_framework: Callable[[Reference], bool]) -> Callable[[Circumstances], bool]:
        """Once all is read: a test of whether code in given circumstances is guarded."""
        flags = set(self._flags(is_framework))
        sheltered: set[str] = set()

        def behind_guard(circumstances: Circumstances) -> bool:
            return not sheltered.isdisjoint(circumstances.within) or any(
                each in flags if isinstance(each, str) else is_framework(each)
                for each in circumstances.signals
            )

        # Catching errors shelters no callee: around `main()` it would hide a whole program.
        while found := {
            name
            for name, mentions in self._mentions.items()
            if name not in sheltered
            and all(map(behind_guard, mentions))
            and not _CALLED_BY_THE_FRAMEWORK.fullmatch(name)
        }:
            sheltered |= found
        return lambda circumstances: circumstances.forgiving or behind_guard(circumstances)

    def _flags(self, is_framework: Callable[[Reference], bool]) -> Iterator[Signal]:
        probes = [each for each in self._followers if not isinstance(each, str)]
        pending: list[Signal] = [GUARD, *filter(is_framework, probes)]
        seen = set(pending)
        while pending:
            yield (signal := pending.pop())
            fresh = self._followers.get(signal, set()) - seen
            seen |= fresh
            pending += fresh
