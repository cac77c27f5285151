"""The functions, methods and operators that guards are made of, applied to plain data.

Nothing that the user's code defines is run, and nothing outside these tables is called.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import total_ordering
from typing import Any, NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from catalog.check.guards.values import COLLECTIONS, GuardValue, bounded, unknown
from catalog.frameworks import PACKAGES

Function = Callable[..., Any]


class ComparingText(str):
    """A version that is text, but compares as a version with versions, text and tuples."""

    __hash__ = str.__hash__

    def _compared(self, other: object, name: str) -> Any:
        text = ".".join(map(str, other)) if isinstance(other, tuple | list) else str(other)
        try:
            return getattr(Version(self), name)(Version(text))
        except ValueError:
            return getattr(str(self), name)(other)

    def __eq__(self, other: object) -> Any:
        return self._compared(other, "__eq__")

    def __lt__(self, other: object) -> Any:
        return self._compared(other, "__lt__")

    def __le__(self, other: object) -> Any:
        return self._compared(other, "__le__")

    def __gt__(self, other: object) -> Any:
        return self._compared(other, "__gt__")

    def __ge__(self, other: object) -> Any:
        return self._compared(other, "__ge__")


class Record(NamedTuple):
    """An object of which a few attributes are known, such as a distribution or a signature."""

    attributes: dict[str, object]


@total_ordering
class LooseVersion:
    """Ordered as by `distutils`: part by part, and against text as if that were one too."""

    def __init__(self, text: str) -> None:
        self.vstring = text
        parts = re.split(r"(\d+|[a-z]+|\.)", text)
        self.version = [int(e) if e.isdigit() else e for e in parts if e not in ("", ".")]

    def _other(self, other: object) -> list[int | str]:
        if not isinstance(other, str | LooseVersion):
            raise TypeError(other)
        return (LooseVersion(other) if isinstance(other, str) else other).version

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str | LooseVersion) and self.version == self._other(other)

    def __lt__(self, other: object) -> bool:
        return self.version < self._other(other)

    def __str__(self) -> str:
        return self.vstring


def _pattern(text: str) -> re.Pattern[str]:
    """Only one that cannot backtrack for long: no repeated group, and few repeats."""
    repeats = text.count("*") + text.count("+") - text.count("\\+")
    if len(text) > 80 or repeats > 5 or text.count("?") + text.count("|") > 5:
        raise ValueError(text)
    if re.search(r"\)[*+]|\{", text):
        raise ValueError(text)
    return re.compile(text)


def _matching(name: str) -> Function:
    def apply(pattern: str | re.Pattern[str], *texts: str) -> Any:
        if len(texts[-1]) > 20 or "\\" in "".join(texts):
            raise ValueError(texts)
        return getattr(_pattern(pattern) if isinstance(pattern, str) else pattern, name)(*texts)

    return apply


_COMPARISONS = {"eq": ast.Eq, "ne": ast.NotEq, "lt": ast.Lt, "le": ast.LtE}
_COMPARISONS |= {"gt": ast.Gt, "ge": ast.GtE}
_MATCHERS = {name: _matching(name) for name in ("match", "search", "fullmatch", "findall", "split")}
_MATCHERS["sub"] = _matching("sub")
TYPES = {each.__name__: each for each in (bool, dict, float, int, list, str, tuple)}
_FUNCTIONS: dict[str, Function] = {
    **TYPES,
    **{each.__name__: each for each in (all, any, len, max, min, sorted)},
    "zip": lambda *sequences: list(zip(*sequences, strict=False)),
    "enumerate": lambda sequence: list(enumerate(sequence)),
    "range": lambda *bounds: list(range(*bounds)[:401]),
    "set": frozenset,
    **{f"operator.{name}": getattr(operator, name) for name in _COMPARISONS},
    **dict.fromkeys(("version.parse", "version.Version", "pkg_resources.parse_version"), Version),
    **dict.fromkeys(("version.LooseVersion", "looseversion.LooseVersion"), LooseVersion),
    "version.StrictVersion": Version,
    **{each.version_class[0]: ComparingText for each in PACKAGES.values() if each.version_class},
    **dict.fromkeys(("specifiers.SpecifierSet", "specifiers.Specifier"), SpecifierSet),
    **{f"re.{name}": function for name, function in _MATCHERS.items()},
    "re.compile": _pattern,
}
OPERATORS: dict[object, Function] = {
    **{node: getattr(operator, name) for name, node in _COMPARISONS.items()},
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda one, other: int.__mul__(+one, +other),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Subscript: operator.getitem,
    ast.Slice: slice,
    ast.JoinedStr: lambda *pieces: "".join(map(str, pieces)),
}
_TEXT_METHODS = (
    "split rsplit partition rpartition startswith endswith strip lstrip rstrip replace join "
    "removeprefix removesuffix lower upper isdigit isnumeric isdecimal count find"
)
_METHODS: dict[type, Mapping[str, Function]] = {
    str: {name: getattr(str, name) for name in _TEXT_METHODS.split()},
    dict: {"get": dict.get, "keys": list, "items": lambda each: list(each.items())},
    re.Match: {"group": re.Match.group, "groups": re.Match.groups},
    re.Pattern: _MATCHERS,
    SpecifierSet: {"contains": SpecifierSet.contains},
}
_PARTS_OF_A_VERSION = frozenset(
    {"major", "minor", "micro", "release", "base_version", "public", "local", "pre", "dev", "post"}
    | {"is_prerelease", "is_devrelease"}
)
_PLAIN = (
    str,
    int,
    float,
    type(None),
    slice,
    Version,
    LooseVersion,
    SpecifierSet,
    re.Match,
    re.Pattern,
)


def function_at(names: Sequence[str]) -> Function | None:
    return _FUNCTIONS.get(".".join(names[-2:]))


def method_of(data: object, name: str) -> Function | None:
    return next((each.get(name) for kind, each in _METHODS.items() if isinstance(data, kind)), None)


def attribute_of(owner: GuardValue, name: str) -> GuardValue:
    if isinstance(owner.data, Version) and name in _PARTS_OF_A_VERSION:
        return bounded(getattr(owner.data, name), owner)
    if isinstance(owner.data, LooseVersion) and name in vars(owner.data):
        return bounded(getattr(owner.data, name), owner)
    if isinstance(owner.data, Record) and name in owner.data.attributes:
        return GuardValue(owner.data.attributes[name], owner.by_release)
    return unknown(owner)


def is_plain(data: Any) -> bool:
    if type(data) is dict:
        return all(map(is_plain, data.values()))
    if type(data) in COLLECTIONS:
        return all(map(is_plain, data))
    return isinstance(data, _PLAIN)


def applied(
    function: Function,
    values: Sequence[GuardValue],
    keywords: Mapping[str, GuardValue],
    skip: int = 0,
) -> GuardValue:
    """Call it if the arguments are plain data, but for the first `skip`. Unknown if it raises."""
    given = [*values, *keywords.values()]
    if not all(is_plain(each.data) for each in given[skip:]):
        return unknown(*given)
    try:
        data = function(*(each.data for each in values), **{k: v.data for k, v in keywords.items()})
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error):
        return unknown(*given)
    if isinstance(data, GuardValue):
        return GuardValue(data.data, data.by_release or any(each.by_release for each in given))
    if data is NotImplemented:
        return unknown(*given)
    return bounded(data, *(GuardValue(None, each.by_release) for each in given))
