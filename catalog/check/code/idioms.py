"""What customary names and shapes of statements say, where their definitions cannot be read."""

import ast
import re
from collections.abc import Iterable

from catalog.frameworks import FRAMEWORKS, LAYER_METHODS, PACKAGES

_VERSION = re.compile(
    r"(?i)(?<!con)(?<!in)version|(^|_)ver($|_)|greater|less_(than|or)|at_least|_[gl][et]_?\d"
)
# A bare `version` is as often a model's.
_OTHER_VERSION = re.compile(r"(?i)_*py(thon)?_?version|_?ver(sion)?$|greater(_equal)?$")
_FEATURE = re.compile(r"^_*(HAS|HAVE|SUPPORTS)_[A-Z]|_AVAILABLE$|^_*is_\w+_(available|supported)$")
_REQUIRING = re.compile("|".join(["(?i)need|require|since|only|min|skip", *PACKAGES]))
_RELEASE = re.compile(r"\d\.\d")
_CATCHERS = frozenset({"suppress", "raises", "assertRaises", "assertRaisesRegex"})
_EXITS = frozenset({"exit", "_exit", "quit", "skip", "skipTest", "xfail"})
_GIVING_UP = _EXITS | {"print"}
ENDINGS = frozenset({"SystemExit", "SkipTest"})
"""Exceptions that end a program without its having failed."""
ANYTHING = frozenset({"Exception", "BaseException"})
_CALLBACKS = [name for each in FRAMEWORKS.values() for name in each.callbacks]
CALLED_BY_THE_FRAMEWORK = re.compile("|".join([r"__\w+__", *LAYER_METHODS, *_CALLBACKS]))


def names_a_version(name: str) -> bool:
    """`__version__`, `torch_ver`, `TORCH_GE_2`."""
    return bool(_VERSION.search(name)) and not _OTHER_VERSION.match(name)


def names_a_guard(name: str) -> bool:
    """Also `HAS_MINT` and `is_sdpa_available`."""
    return names_a_version(name) or bool(_FEATURE.search(name))


def asks_for_a_version(decorator: str, argument: str) -> bool:
    """`@needs("2.4")`, but not `@deprecated("2.4")`."""
    return bool(_REQUIRING.search(decorator) and _RELEASE.search(argument[:100]))


def last_name(node: ast.expr | None) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
        case ast.Call(function):
            return last_name(function)
    return ""


def exception_names(caught: Iterable[ast.expr | None]) -> frozenset[str]:
    """`None` is a bare `except`. A variable may hold any class."""
    names = set()
    for each in caught:
        for one in each.elts if isinstance(each, ast.Tuple) else [each]:
            name = last_name(one)
            is_class = name.lstrip("_")[:1].isupper() and not name.isupper()
            names.add(name if is_class else "Exception")
    return frozenset(names)


def caught_by(context: ast.expr) -> list[ast.expr]:
    """By `with suppress(...)` and its like."""
    is_catcher = isinstance(context, ast.Call) and last_name(context) in _CATCHERS
    if not (isinstance(context, ast.Call) and is_catcher):
        return []
    return context.args if last_name(context) == "suppress" else context.args[:1]


def falls_back(handler: ast.ExceptHandler) -> bool:
    for statement in handler.body:
        match statement:
            case ast.Assign() | ast.Import() | ast.ImportFrom():
                return True
            case ast.Return(ast.Call() | ast.Constant(False)):
                return True
            case ast.Expr(ast.Call(ast.Name(name))) if name not in _GIVING_UP:
                return True
    return False


def exits(call: ast.expr) -> bool:
    """`sys.exit()`, `pytest.skip()`; but not `dataset.skip(1)`."""
    match call:
        case ast.Call(ast.Name(name)) | ast.Call(
            ast.Attribute(ast.Name("sys" | "os" | "pytest" | "self" | "parser"), name)
        ):
            return name in _EXITS
    return False


def may_exit(block: list[ast.stmt]) -> bool:
    """As `if too_old: sys.exit()` does."""
    lasts = (each.body[-1] for each in block if isinstance(each, ast.If))
    return any(isinstance(each, ast.Expr) and exits(each.value) for each in lasts)


def fails(block: list[ast.stmt]) -> bool:
    """It ends by raising an error."""
    match block[-1:]:
        case [ast.Raise(exception)]:
            return last_name(exception) not in ENDINGS
    return False


def breaks(block: list[ast.stmt]) -> bool:
    return any(isinstance(node, ast.Break) for each in block for node in ast.walk(each))
