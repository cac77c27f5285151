"""The line at which a file defines something. It is found when asked for, and never recorded."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property

from catalog.frameworks import CALL_METHODS
from catalog.model.decoding import decoded
from catalog.model.ops.paths import is_schema_path, parts, short_name
from catalog.model.ops.signature import SignatureRole

_METHODS = {
    SignatureRole.INIT: ("__init__", "__new__"),
    SignatureRole.CALL: CALL_METHODS,
}


class Lines:
    def __init__(self, file: str, data: bytes) -> None:
        """`file` is its path in a wheel."""
        self._module = file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
        self._is_python = file.endswith((".py", ".pyi"))
        self._data = data

    def of(self, path: str, role: SignatureRole | None = None) -> int | None:
        """For a class, `role` leads on to the method that has this signature."""
        if not self._is_python or not path.startswith(f"{self._module}."):
            return self._mention(path)
        found, body = None, self._body
        for name in path.removeprefix(f"{self._module}.").split("."):
            if (binding := _last_binding(body, name)) is None:
                return found or self._mention(path)
            found, body = binding.lineno, binding.body if isinstance(binding, ast.ClassDef) else []
        methods = (_last_binding(body, name) for name in (_METHODS[role] if role else ()))
        return next((method.lineno for method in methods if method), found)

    @cached_property
    def _body(self) -> Sequence[ast.AST]:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._data).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []

    @cached_property
    def _text(self) -> str:
        return decoded(self._data, "replace")

    def _mention(self, path: str) -> int | None:
        """The first line that seems to declare it, or else names it at all."""
        name = re.escape(".".join(parts(path)[1:]) if is_schema_path(path) else short_name(path))
        declarations = rf"(?:func:\s*(?:\w+::)?|class\s+){name}(?![\w.])|\b{name}GetWorkspaceSize\b"
        for pattern in (declarations, rf"\b{name}(?![\w.])"):
            if found := re.search(pattern, self._text):
                return self._text.count("\n", 0, found.start()) + 1
        return None


def _last_binding(body: Sequence[ast.AST], name: str) -> ast.stmt | ast.alias | None:
    """A definition is preferred to a later `f = decorate(f)`, and a getter to its setter."""
    found = [node for bound, node in _bindings(body) if bound == name]
    defined = [node for node in found if hasattr(node, "body") and not _is_accessor(node)]
    return (defined or found)[-1] if found else None


def _is_accessor(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", ())
    return any(getattr(each, "attr", None) in ("setter", "deleter") for each in decorators)


def _bindings(body: Sequence[ast.AST]) -> Iterator[tuple[str, ast.stmt | ast.alias]]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name, node
            case ast.Import() | ast.ImportFrom():
                yield from ((each.asname or each.name, each) for each in node.names)
            case ast.Assign() | ast.AnnAssign():
                names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
                yield from ((each.id, node) for each in names if isinstance(each.ctx, ast.Store))
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                yield from _bindings(list(ast.iter_child_nodes(node)))
