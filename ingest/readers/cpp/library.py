"""C++'s operators, and the parts of its standard library that build lists."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from ingest.readers.cpp.values import (
    LValue,
    Position,
    StepBudget,
    Symbol,
    Unfollowable,
    copied,
    number,
)

FLOAT_MAX = 3.4028234663852886e38
_INTEGER = re.compile(r"(u?)int(8|16|32|64)_t")
_WIDTHS = {"int": "int32_t", "long": "int64_t", "size_t": "uint64_t", "unsigned": "uint32_t"}
_FLOAT_LIMITS = {
    "max": FLOAT_MAX,
    "lowest": -FLOAT_MAX,
    "min": 2.0**-126,
    "epsilon": 2.0**-23,
    "infinity": math.inf,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if float in (type(a), type(b)) else _quotient(a, b),
    "%": lambda a, b: a - b * _quotient(a, b),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << min(b, 65),
    ">>": operator.rshift,
}


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def literal_number(text: str) -> int | float:
    text = text.replace("'", "").lower()
    if re.match(r"[-+]?0[xb]", text):
        return int(text.rstrip("ul"), 0)
    if re.search("[.e]", text):
        return float(text.rstrip("fl"))
    return int(text.rstrip("ul"), 8 if re.match(r"[-+]?0\d", text) else 10)


def is_integer_type(name: str) -> bool:
    return name in _WIDTHS or bool(_INTEGER.fullmatch(name))


def limit(type_name: str, which: str) -> int | float:
    """`std::numeric_limits<type_name>::which()`."""
    if type_name == "float":
        return _FLOAT_LIMITS[which]
    found = _INTEGER.fullmatch(_WIDTHS.get(type_name, type_name))
    if found is None:
        raise Unfollowable(f"the limits of {type_name} are not known")
    size = 1 << int(found[2]) - (not found[1])
    least = 0 if found[1] else -size
    return {"max": size - 1, "min": least, "lowest": least}[which]


def named_limit(name: str) -> int | float | None:
    """`INT64_MAX` and its like."""
    if found := re.fullmatch(r"(U?INT)(8|16|32|64|)_(MAX|MIN)", name):
        return limit(f"{found[1].lower()}{found[2] or 32}_t", found[3].lower())
    if found := re.fullmatch("FLT_(MAX|MIN|EPSILON)", name):
        return limit("float", found[1].lower())
    return math.inf if name == "INFINITY" else None


def operate(sign: str, left: Any, right: Any) -> Any:
    if sign in ("==", "!="):
        return equal(left, right) == (sign == "==")
    if isinstance(left, Position) and sign in "+-" and isinstance(right, int):
        return Position(left.items, _ARITHMETIC[sign](left.offset, right))
    result = _ARITHMETIC[sign](number(left), number(right))
    if isinstance(result, int) and abs(result) >= 2**64:
        raise Unfollowable("a number overflows")
    return result


def equal(left: Any, right: Any) -> bool:
    if None in (left, right) or isinstance(left, Symbol) != isinstance(right, Symbol):
        raise Unfollowable("it compares values that are not known")
    return bool(left == right)


def element(holder: Any, key: Any) -> LValue:
    if isinstance(holder, dict):
        holder.setdefault(key, None)
    elif not isinstance(holder, list) or not 0 <= key < len(holder):
        raise Unfollowable("an index is out of range")
    return LValue(holder, key)


def elements(holder: Any) -> list[Any]:
    """As a range-for sees them."""
    if isinstance(holder, dict):
        return [[key, holder[key]] for key in sorted(holder)]
    if not isinstance(holder, list):
        raise Unfollowable("it loops over what is not a list")
    return holder


def between(first: Position, last: Position) -> list[Any]:
    if first.items is not last.items or not 0 <= first.offset <= last.offset <= len(first.items):
        raise Unfollowable("a range is out of bounds")
    return first.items[first.offset : last.offset]


def filled(arguments: Sequence[Any], budget: StepBudget) -> list[Any]:
    """What `std::vector<T>(...)` holds."""
    match arguments:
        case []:
            return []
        case [list() as items]:
            return list(copied(items, budget))
        case [Position() as first, Position() as last]:
            return list(copied(between(first, last), budget))
        case [int() as count, *value] if len(value) < 2:
            budget.spend(count)
            return [copied(value[0], budget) if value else None for _ in range(count)]
    raise Unfollowable("a list is built in an unknown way")


def call_method(holder: Any, method: str, arguments: Sequence[Any], budget: StepBudget) -> Any:
    """An LValue, where the method returns a reference."""
    match holder, method, arguments:
        case str(), "c_str" | "data", []:
            return holder
        case list() | dict() | str(), "size" | "empty", []:
            return len(holder) if method == "size" else not holder
        case list() | dict(), "begin" | "cbegin" | "end" | "cend", []:
            return Position(elements(holder), len(holder) if method.endswith("end") else 0)
        case list() | dict(), "at", [key]:
            return element(holder, key)
        case dict(), "count", [key]:
            return int(key in holder)
        case dict(), "find", [key]:
            budget.spend(len(holder))
            offset = sorted(holder).index(key) if key in holder else len(holder)
            return Position(elements(holder), offset)
        case list(), "front" | "back", []:
            return element(holder, 0 if method == "front" else len(holder) - 1)
        case list(), "push_back" | "emplace_back", [value]:
            holder.append(copied(value, budget))
        case list(), "insert", [Position() as at, *what] if at.items is holder:
            single = len(what) == 1 and not isinstance(what[0], list)
            holder[at.offset : at.offset] = what if single else filled(what, budget)
        case list(), "assign" | "clear", _:
            holder[:] = filled(arguments, budget)
        case list(), "resize", [int() as size, *value]:
            holder[size:] = filled([size - len(holder), *value], budget)
        case list(), "fill", [value]:
            holder[:] = filled([len(holder), value], budget)
        case list(), "pop_back", []:
            holder.pop()
        case list() | dict(), "reserve", _:
            pass
        case _:
            raise Unfollowable(f"cannot follow `.{method}(...)`")
    return None


def call_function(
    name: str, arguments: Sequence[Any], budget: StepBudget, invoke: Callable[[Any, LValue], Any]
) -> Any:
    match name, arguments:
        case "move" | "back_inserter", [value]:
            return value
        case "make_pair" | "make_tuple", _:
            return copied(list(arguments), budget)
        case "begin" | "end" | "size", [holder]:
            return call_method(holder, name, [], budget)
        case "min" | "max", [left, right]:
            return (min if name == "min" else max)(number(left), number(right))
        case "strcmp", [str() as left, str() as right]:
            return (left > right) - (left < right)
        case "for_each", [Position() as first, Position() as last, function]:
            for offset in range(len(between(first, last))):
                invoke(function, element(first.items, first.offset + offset))
        case "transform", [Position() as first, Position() as last, into, function]:
            _write(into, [invoke(function, LValue.of(each)) for each in between(first, last)])
        case "copy", [Position() as first, Position() as last, into]:
            _write(into, filled([first, last], budget))
        case "fill_n", [into, int() as count, value]:
            _write(into, filled([count, value], budget))
        case "fill", [Position() as first, Position() as last, value]:
            _write(first, filled([len(between(first, last)), value], budget))
        case _:
            raise Unfollowable(f"cannot follow `{name}(...)`")
    return None


def _write(into: Any, values: list[Any]) -> None:
    if isinstance(into, Position):
        end = into.offset + len(values)
        between(into, Position(into.items, end))
        into.items[into.offset : end] = values
    else:
        into.extend(values)
