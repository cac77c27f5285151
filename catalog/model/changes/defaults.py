"""Comparing defaults and constants by value, where the value is known."""

import ast
from functools import lru_cache

from catalog.model.ops.signature import Parameter
from catalog.model.ops.spelling import same_default


def same_default_value(old: Parameter, new: Parameter) -> bool:
    if old.default is None or new.default is None:
        return old.default == new.default
    if old.default_value and new.default_value:
        return same_value(old.default_value, new.default_value)
    return same_default(old.default, new.default) or same_value(
        old.default_value or old.default, new.default_value or new.default
    )


def shown_defaults(old: Parameter, new: Parameter) -> tuple[str | None, str | None]:
    """As written, unless only the value behind the name tells them apart."""
    if old.default_value and new.default_value and same_default(old.default, new.default):
        return old.default_value, new.default_value
    return old.default, new.default


def same_value(old: str, new: str) -> bool:
    """`0` is `0.0`, but not `False`."""
    return old == new or _value(old) == _value(new)


@lru_cache(maxsize=4096)
def _value(text: str) -> object:
    try:
        return _tagged(ast.literal_eval(text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


def _tagged(value: object) -> object:
    if isinstance(value, list | tuple):
        return type(value), [_tagged(each) for each in value]
    return isinstance(value, bool), value
