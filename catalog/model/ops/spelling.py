"""Telling a different default or annotation from another spelling of the same one."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")
_ELIDED = "..."
"""How a stub says that there is a default, but not which."""
_LITERAL_NAMES = frozenset({"None", "True", "False"})
_ANYTHING = frozenset({"Any", "object"})
# Of schemas and of C: `Tensor(a!)?`, `SymInt[2]`, `const aclTensor *`.
_QUALIFIERS = re.compile(r"\([a-z][^()]*\)|\?|(?<=\[)\d+(?=\]\??$)|\bconst\b|\s")
# typing's capitalised aliases of builtins.
_BUILTINS = {
    **{name: name.lower() for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")},
    "DefaultDict": "defaultdict",
    "Deque": "deque",
    "Text": "str",
    "NoneType": "None",
}


def is_named_constant(default: str | None) -> bool:
    """Its value is not in the text, so a change of text may be no change of value."""
    return bool(default and default not in _LITERAL_NAMES and _DOTTED_NAME.fullmatch(default))


def same_default(old: str | None, new: str | None) -> bool:
    """`mstype.float32` is `mindspore.float32`: one constant, imported another way."""
    if old == new or (old and new and _ELIDED in (old, new)):
        return True
    if old and new and is_named_constant(old) and is_named_constant(new):
        return old.rpartition(".")[2] == new.rpartition(".")[2]
    return False


def same_type(old: str | None, new: str | None) -> bool:
    """`Optional[List[int]]` is `list[int] | None`. A missing annotation contradicts nothing."""
    return old == new or old is None or new is None or _plain(old) == _plain(new)


def covers_type(wide: str | None, narrow: str | None) -> bool:
    """Return whether one type takes the values of another, leaving aside None and qualifiers."""
    if wide is None or narrow is None or wide == narrow:
        return True
    ours, theirs = (
        set(_plain(_QUALIFIERS.sub("", each).replace("SymInt", "int")).split("|"))
        for each in (wide, narrow)
    )
    return theirs - {"None"} <= ours or not _ANYTHING.isdisjoint(ours | theirs)


@lru_cache(maxsize=8192)
def _plain(annotation: str) -> str:
    try:
        return _union(ast.parse(annotation, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return annotation


def _union(node: ast.expr) -> str:
    return "|".join(sorted(set(_members(node))))


def _members(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            yield from _members(left)
            yield from _members(right)
        case ast.Name(name) | ast.Attribute(_, name):
            # Stubs import `int as _int` where an op has taken the plain name.
            name = name.lstrip("_")
            yield _BUILTINS.get(name, name)
        case ast.Subscript(value, index):
            generic = _union(value)
            arguments = index.elts if isinstance(index, ast.Tuple) else [index]
            if generic in ("Union", "Optional"):
                yield from (member for each in arguments for member in _members(each))
                yield from ["None"] if generic == "Optional" else []
            elif generic == "Literal":
                yield from (f"Literal[{ast.unparse(each)}]" for each in arguments)
            else:
                yield f"{generic}[{','.join(map(_union, arguments))}]"
        case ast.List(elements):
            yield f"[{','.join(map(_union, elements))}]"
        case _:
            yield ast.unparse(node)
