"""One spelling for defaults, annotations and parameter lists, however they were written."""

import ast
import copy
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import ucd_3_2_0

from catalog.model.ops.signature import Parameter, ParameterKind, Signature, SignatureRole

MAX_TEXT = 10_000
MAX_LITERAL = 200

_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs"})

# Equal values share one object, which is then pickled and stored once.
_parameter = lru_cache(maxsize=8192)(Parameter)
_signature = lru_cache(maxsize=8192)(Signature)


def source_text(node: ast.expr) -> str:
    """The same on every Python, whose own spellings of strings differ."""
    # The first two cases are most defaults, and `ast.unparse` is slow to start.
    if isinstance(node, ast.Name):
        text = node.id
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | int | None):
        text = _quoted(node.value) if isinstance(node.value, str) else repr(node.value)
    elif any(map(_is_spelt_variously, ast.walk(node))):
        text = ast.unparse(_Strings().visit(copy.deepcopy(node)))
    else:
        text = ast.unparse(node)
    return _bounded(text)


def literal_text(node: ast.expr) -> str | None:
    """For a short literal that cannot be changed in place."""
    if not _is_literal(node):
        return None
    try:
        text = source_text(node)
    except ValueError:
        return None
    return text if len(text) <= MAX_LITERAL else None


def escaped(text: str) -> str:
    """`str.isprintable` follows each Python's edition of Unicode; this follows a fixed one."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(
        ascii(each)[1:-1] if each != " " and ucd_3_2_0.category(each) in _UNPRINTABLE else each
        for each in text
    )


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
                return _quoted(text)
        case ast.Subscript() if last_name(node) not in ("Literal", "Annotated"):
            inner = node.slice
            items = inner.elts if isinstance(inner, ast.Tuple) and inner.elts else [inner]
            return f"{_unquoted(node.value)}[{', '.join(map(_unquoted, items))}]"
        case ast.List():
            return f"[{', '.join(map(_unquoted, node.elts))}]"
        case ast.BinOp(op=ast.BitOr()):
            return f"{_unquoted(node.left)} | {_unquoted(node.right)}"
    return source_text(node)


def _is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return value is not ... and not (isinstance(value, str) and len(value) > MAX_LITERAL)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            return True
        case ast.Tuple(items):
            return len(items) < MAX_LITERAL and all(map(_is_literal, items))
    return False


def _quoted(text: str) -> str:
    if text.isascii():
        return repr(text)
    quote = '"' if "'" in text and '"' not in text else "'"
    return quote + escaped(text.replace("\\", "\\\\").replace(quote, "\\" + quote)) + quote


def _is_spelt_variously(node: ast.AST) -> bool:
    if type(node) is ast.Constant:
        return isinstance(node.value, str) and not node.value.isascii()
    return type(node) is ast.JoinedStr


class _Strings(ast.NodeTransformer):
    """Puts each such string's text in a name, which `ast.unparse` writes as it is."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Name(source_text(node)) if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return ast.Name("f" + _quoted(_template(node)))


def _template(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text.replace("{", "{{").replace("}", "}}")
        case ast.JoinedStr(parts):
            return "".join(map(_template, parts))
        case ast.FormattedValue(value, conversion, specification):
            converted = f"!{chr(conversion)}" if conversion > 0 else ""
            formatted = f":{_template(specification)}" if specification else ""
            return f"{{{source_text(value)}{converted}{formatted}}}"
    return ""


def _bounded(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError(f"a default or annotation is longer than {MAX_TEXT:,} characters")
    return text
