"""One spelling for defaults, annotations and parameter lists, however they were written."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole

MAX_TEXT = 10_000

# Equal values share one object, which is then pickled and stored once.
_parameter = lru_cache(maxsize=8192)(Parameter)
_signature = lru_cache(maxsize=8192)(Signature)


def source_text(node: ast.expr) -> str:
    # The first two cases are most defaults, and `ast.unparse` is slow to start.
    if isinstance(node, ast.Name):
        text = node.id
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | int | None):
        text = repr(node.value)
    else:
        text = ast.unparse(node)
    return _bounded(text)


def default_text(node: ast.expr | None) -> str | None:
    return None if node is None else source_text(node)


def annotation_text(node: ast.expr | None) -> str | None:
    return None if node is None else _bounded(_unquoted(node))


def last_name(node: ast.expr) -> str:
    """`c` of `a.b.c`, `a.b.c(...)` and `a.b.c[...]`."""
    if isinstance(node, ast.Call):
        node = node.func
    elif isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def signature_of(arguments: ast.arguments, returns: ast.expr | None = None) -> Signature:
    parameters = tuple(
        _parameter(each.arg, kind, default_text(default), annotation_text(each.annotation))
        for each, kind, default in _declared(arguments)
    )
    return _signature(SignatureRole.CALL, parameters, annotation_text(returns))


def _declared(node: ast.arguments) -> Iterator[tuple[ast.arg, ParameterKind, ast.expr | None]]:
    positional = node.posonlyargs + node.args
    first_default = len(positional) - len(node.defaults)
    for index, each in enumerate(positional):
        only = index < len(node.posonlyargs)
        kind = ParameterKind.POSITIONAL_ONLY if only else ParameterKind.POSITIONAL_OR_KEYWORD
        yield each, kind, node.defaults[index - first_default] if index >= first_default else None
    if node.vararg:
        yield node.vararg, ParameterKind.VAR_POSITIONAL, None
    for each, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
        yield each, ParameterKind.KEYWORD_ONLY, default
    if node.kwarg:
        yield node.kwarg, ParameterKind.VAR_KEYWORD, None


def _unquoted(node: ast.expr) -> str:
    match node:
        case ast.Attribute(value=ast.Name(id=owner)):
            return f"{owner}.{node.attr}"
        case ast.Constant(value=str(text)):
            try:
                return _unquoted(ast.parse(text.strip(), mode="eval").body)
            except (SyntaxError, ValueError):
                return repr(text)
        case ast.Subscript() if last_name(node) not in ("Literal", "Annotated"):
            inner = node.slice
            items = inner.elts if isinstance(inner, ast.Tuple) and inner.elts else [inner]
            return f"{_unquoted(node.value)}[{', '.join(map(_unquoted, items))}]"
        case ast.List():
            return f"[{', '.join(map(_unquoted, node.elts))}]"
        case ast.BinOp(op=ast.BitOr()):
            return f"{_unquoted(node.left)} | {_unquoted(node.right)}"
    return source_text(node)


def _bounded(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError(f"a default or annotation is longer than {MAX_TEXT:,} characters")
    return text
