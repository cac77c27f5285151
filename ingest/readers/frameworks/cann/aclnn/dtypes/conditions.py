"""Conditions on the dtypes of a call's tensors, kept as the dtypes for which each may hold."""

from collections.abc import Mapping
from typing import NamedTuple

NULL = "null"
"""Stands for a tensor that is not given."""


class Allowed(NamedTuple):
    """The dtypes in `names`, or with `closed` false, all but those."""

    names: frozenset[str]
    closed: bool = True

    def __invert__(self) -> "Allowed":
        return Allowed(self.names, not self.closed)

    def both(self, other: "Allowed") -> "Allowed":
        if self.closed:
            return Allowed(frozenset(filter(other.admits, self.names)))
        return other.both(self) if other.closed else Allowed(self.names | other.names, False)

    def either(self, other: "Allowed") -> "Allowed":
        return ~(~self).both(~other)

    def admits(self, dtype: str) -> bool:
        return (dtype in self.names) == self.closed


Calls = Mapping[str, Allowed] | None
"""A set of calls, by parameter. One that is left out may have any dtype; None is no call."""


def both(first: Calls, second: Calls) -> Calls:
    if first is None or second is None:
        return None
    met = {**first, **second} | {p: first[p].both(second[p]) for p in first if p in second}
    return None if any(each.closed and not each.names for each in met.values()) else met


def either(first: Calls, second: Calls) -> Calls:
    """Return a set that holds both, and may hold more."""
    if first is None or second is None:
        return second if first is None else first
    return {name: first[name].either(second[name]) for name in first if name in second}


class Condition(NamedTuple):
    """The calls for which it may be true, and those for which it may be false."""

    true: Calls
    false: Calls

    def __invert__(self) -> "Condition":
        return Condition(self.false, self.true)

    def also(self, other: "Condition") -> "Condition":
        return Condition(both(self.true, other.true), either(self.false, other.false))


UNDECIDED = Condition({}, {})
TRUE = Condition({}, None)
FALSE = ~TRUE


def has_dtype(parameter: str, dtypes: frozenset[str]) -> Condition:
    # A test of its dtype is reached only if the tensor is given.
    others = Allowed(dtypes | {NULL}, closed=False)
    return Condition(both({}, {parameter: Allowed(dtypes)}), {parameter: others})


def is_null(parameter: str) -> Condition:
    missing = Allowed(frozenset({NULL}))
    return Condition({parameter: missing}, {parameter: ~missing})


def condition_of(value: object) -> Condition:
    if isinstance(value, Condition):
        return value
    return UNDECIDED if not isinstance(value, int) else TRUE if value else FALSE
