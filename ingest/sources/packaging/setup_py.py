"""The arguments of `setup()`, as far as they can be worked out without running anything."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

_FINDERS = {"find_packages": False, "find_namespace_packages": True}
_GROWING = ("append", "extend")
_CHANGING = ("insert", "remove", "pop", "clear", "update", "setdefault")
_LONGEST_LIST = 10_000
_DEEPEST_SEARCH = 6


class Computed:
    """A value, or some items of a list, that only running the file would give."""


class Find(NamedTuple):
    """The packages that setuptools finds in a folder."""

    where: str
    include: list[str]
    exclude: list[str]
    namespaces: bool


class LinesOf(NamedTuple):
    """What is read from a requirements file."""

    path: str


COMPUTED = Computed()


class SetupScript:
    def __init__(self, data: bytes) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                module: ast.Module | None = ast.parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            module = None  # Such as Python 2.
        self._bindings: dict[str, list[ast.expr | ast.stmt]] = defaultdict(list)
        self._additions: dict[str, list[ast.expr | None]] = defaultdict(list)
        self._changed: set[str] = set()
        self._values: dict[str, Any] = {}
        nodes = list(ast.walk(module)) if module else []
        unconditional = set(module.body if module else ())
        for node in nodes:
            self._note(node, node in unconditional)
        self._calls = [node for node in nodes if isinstance(node, ast.Call)]
        self._arguments: dict[str | None, Any] = {} if module else {None: COMPUTED}
        for call in self._calls:
            if _callee(call) == "setup":
                self._arguments |= self._keywords(call)

    def argument(self, name: str) -> Any:
        """Its value, which may be or hold COMPUTED. None if it is not given."""
        return self._arguments.get(name, self._arguments.get(None))

    def extensions(self) -> Iterator[str]:
        """The dotted names of the modules that it compiles."""
        for call in self._calls:
            if _callee(call).endswith("Extension"):
                name = self._value(call.args[0]) if call.args else self._keywords(call).get("name")
                if isinstance(name, str):
                    yield name

    def _note(self, node: ast.AST, unconditional: bool) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    if isinstance(target, ast.Name):
                        self._bindings[target.id].append(value)
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._bindings[name].append(value)
            case ast.withitem(value, ast.Name(name)):
                self._bindings[name].append(value)
            case ast.FunctionDef(name):
                self._bindings[name].append(node)
            case ast.AugAssign(ast.Name(name), ast.Add(), value):
                self._additions[name].append(value if unconditional else None)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), verb), [value])) if (
                verb in _GROWING
            ):
                added = ast.List([value]) if verb == "append" else value
                self._additions[name].append(added if unconditional else None)
            case ast.Attribute(ast.Name(name), verb) if verb in _CHANGING:
                self._changed.add(name)
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                self._changed.add(name)

    def _keywords(self, call: ast.Call) -> dict[str | None, Any]:
        """With the key None if `**` may add others."""
        found: dict[str | None, Any] = {}
        for keyword in call.keywords:
            value = self._value(keyword.value)
            found |= value if not keyword.arg and isinstance(value, dict) else {keyword.arg: value}
        return found

    def _value(self, node: ast.AST | None) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return _joined(
                    self._value(each.value)
                    if isinstance(each, ast.Starred)
                    else [self._value(each)]
                    for each in items
                )
            case ast.Dict(keys, values):
                names = (each if isinstance(each, str) else None for each in map(self._value, keys))
                return dict(zip(names, map(self._value, values), strict=True))
            case ast.Name(name):
                return self._variable(name)
            case ast.BinOp(left, ast.Add(), right):
                parts = self._value(left), self._value(right)
                if any(isinstance(each, list) for each in parts):
                    return _joined(parts)
            case ast.Subscript(mapping, ast.Constant(str(key))):
                whole = self._value(mapping)
                return whole.get(key, COMPUTED) if isinstance(whole, dict) else COMPUTED
            case ast.Call(ast.Name("list" | "tuple" | "sorted"), [only]):
                return self._value(only)
            case ast.Call(ast.Name("dict"), []):
                return self._keywords(node)
            case ast.Call() if _callee(node) in _FINDERS:
                return self._find(node)
        return self._file_read_by(node) if node else COMPUTED

    def _variable(self, name: str) -> Any:
        bindings = self._bindings.get(name, [])
        if len(bindings) != 1 or name in self._changed:
            return COMPUTED
        if name not in self._values:
            self._values[name] = COMPUTED  # What it is while it is defined by itself.
            value = self._value(bindings[0])
            if added := self._additions.get(name):
                value = _joined([value, *map(self._value, added)])
            self._values[name] = value
        return self._values[name]

    def _find(self, call: ast.Call) -> Any:
        given = dict(
            zip(("where", "exclude", "include"), map(self._value, call.args), strict=False)
        )
        given |= {str(name): value for name, value in self._keywords(call).items()}
        where = given.get("where", ".")
        include, exclude = given.get("include", ["*"]), given.get("exclude", [])
        # A lone string is taken letter by letter, as setuptools takes it.
        patterns = [list(e) if isinstance(e, list | str) else [e] for e in (include, exclude)]
        if not all(isinstance(each, str) for each in (where, *patterns[0], *patterns[1])):
            return COMPUTED
        return [Find(where, patterns[0], patterns[1], _FINDERS[_callee(call)])]

    def _file_read_by(self, start: ast.AST) -> Any:
        """The one requirements file that an expression names, itself or by the names in it."""
        level = {start}
        for _ in range(_DEEPEST_SEARCH):
            if files := {path for each in level for path in _text_files(each)}:
                return [LinesOf(files.pop())] if len(files) == 1 else COMPUTED
            names = (n for each in level for n in ast.walk(each) if isinstance(n, ast.Name))
            level = {binding for name in names if (binding := self._last_binding(name))}
        return COMPUTED

    def _last_binding(self, name: ast.Name) -> ast.AST | None:
        earlier = (each for each in self._bindings.get(name.id, ()) if each.lineno <= name.lineno)
        return max(earlier, key=lambda each: each.lineno, default=None)


def _joined(parts: Any) -> list[Any]:
    items = [item for part in parts for item in (part if isinstance(part, list) else [COMPUTED])]
    return items if len(items) <= _LONGEST_LIST else [COMPUTED]


def _text_files(node: ast.AST) -> Iterator[str]:
    if (path := "/".join(_path_parts(node))).endswith((".txt", ".in")):
        yield path
    else:
        for child in ast.iter_child_nodes(node):
            yield from _text_files(child)


def _path_parts(node: ast.AST) -> list[str]:
    """The literal parts of `here / "a" / "b"` or `os.path.join(here, "a", "b")`."""
    match node:
        case ast.Constant(str(text)) if not any(map(str.isspace, text)):
            return [text]
        case ast.BinOp(left, ast.Div(), right):
            return _path_parts(left) + _path_parts(right)
        case ast.Call(_, arguments) if _callee(node) in ("join", "joinpath", "Path"):
            return [part for each in arguments for part in _path_parts(each)]
    return []


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")
