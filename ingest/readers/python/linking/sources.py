"""The syntax of the few definitions that following a decorator needs, parsed when asked for."""

import ast
import copy
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.util import decode_source

from ingest.readers.python.linking.values import Class, Function, Module, Variable
from ingest.readers.python.parsing.bodies import FunctionNode, flattened
from ingest.readers.python.parsing.pieces import cut
from ingest.readers.python.parsing.spelling import last_name

_ONLY_READ = frozenset({"getattr", "hasattr", "isinstance", "issubclass"})
_remembered = lru_cache(1024)
"""Between releases, most of which have the same decorators."""


class Sources:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._pieces: dict[str, list[str]] = {}
        self._parse = cache(_parse)  # Within a release, a text must always give the same nodes.
        self._assigned: dict[Variable, list[ast.expr]] = {}
        self._functions: dict[tuple[Module, str, Class | None], list[FunctionNode]] = {}

    def function(self, function: Function, owner: Class | None) -> list[FunctionNode]:
        """Each `def` that it may come from, as the branches of an `if` may have one each."""
        return self.named(function.module, function.summary.name, owner)

    def named(self, module: Module, name: str, owner: Class | None = None) -> list[FunctionNode]:
        key = module, name, owner
        if key not in self._functions:
            self._functions[key] = [
                each
                for each in self.statements(module, owner, f"def {name}")
                if isinstance(each, FunctionNode) and each.name == name
                if "overload" not in map(last_name, each.decorator_list)
            ]
        return self._functions[key]

    def assigned(self, variable: Variable) -> list[ast.expr]:
        """The expressions that are assigned to it."""
        if variable in self._assigned:
            return self._assigned[variable]
        owner = variable.owner if isinstance(variable.owner, Class) else None
        found = self._assigned[variable] = []
        for each in self.statements(variable.module, owner, variable.name, r"[\s\\)]*[:=]"):
            if isinstance(each, ast.Assign | ast.AnnAssign) and each.value:
                targets = each.targets if isinstance(each, ast.Assign) else [each.target]
                if any(isinstance(one, ast.Name) and one.id == variable.name for one in targets):
                    found.append(each.value)
        return found

    def statements(
        self, module: Module, owner: Class | None, text: str, then: str = ""
    ) -> Iterator[ast.stmt]:
        """Of the module or its class, from the pieces that have the text and then a pattern."""
        path = module.files.source
        if path is None or module.unread:
            return
        if path not in self._pieces:
            self._pieces[path] = cut(decode_source(self._files[path]))
        header = f"class {owner.summary.name}" if owner else ""
        pieces = [each for each in self._pieces[path] if text in each and header in each]
        bodies = [
            self._parse(e) for e in pieces if not then or re.search(re.escape(text) + then, e)
        ]
        if None in bodies:  # a cut fell inside a string
            bodies = [self._parse("".join(self._pieces[path]))]
        for statement in flattened([each for body in bodies for each in body or ()]):
            if owner is None:
                yield statement
            elif isinstance(statement, ast.ClassDef) and statement.name == owner.summary.name:
                yield from flattened(statement.body)


@_remembered
def _parse(text: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except SyntaxError:
        return None


@_remembered
def may_set_constructor(node: FunctionNode | ast.Lambda) -> bool:
    """A quick test that spares most decorators of classes a closer look."""
    return any(map(_names_constructor, ast.walk(node)))


@_remembered
def without_local_work(node: FunctionNode | ast.Lambda) -> FunctionNode | ast.Lambda:
    """If it returns its argument and sets no constructor, keep only what hands that on."""
    if isinstance(node, ast.Lambda) or not node.args.args or may_set_constructor(node):
        return node
    name, inside = node.args.args[0].arg, list(ast.walk(node))

    def is_given(each: ast.AST | None) -> bool:
        return isinstance(each, ast.Name) and each.id == name

    calls = [e for e in inside if isinstance(e, ast.Call) and any(map(is_given, e.args))]
    calls = [each for each in calls if last_name(each) not in _ONLY_READ]
    bound = {e.id for e in inside if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
    used = {e.id for call in calls for e in ast.walk(call) if isinstance(e, ast.Name)}
    returns = [each for each in inside if isinstance(each, ast.Return)]
    if bound & {name, *used} or returns != node.body[-1:] or not is_given(returns[0].value):
        return node
    imports = [each for each in inside if isinstance(each, ast.Import | ast.ImportFrom)]
    shorter = copy.copy(node)
    shorter.body = [*imports, *map(ast.Expr, calls), *returns]
    return shorter


def _names_constructor(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="__init__", ctx=ast.Store()) | ast.Constant("__init__"):
            return True
    return isinstance(node, ast.Call) and last_name(node) == "dataclass"
