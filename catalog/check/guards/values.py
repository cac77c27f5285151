"""The values that evaluating a guard deals in."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_UNKNOWN = object()
_HEAVIEST = 400
COLLECTIONS = (tuple, list, frozenset)


class GuardValue(NamedTuple):
    data: Any
    """Plain data, or a Symbol. A tuple, list or dict may hold a GuardValue for the unknown."""
    by_release: bool = False
    """It depends on the release of a framework."""

    @property
    def known(self) -> bool:
        return self.data is not _UNKNOWN

    @property
    def is_unknown_guard(self) -> bool:
        """It belongs to a guard that cannot be evaluated."""
        return self.by_release and self.data is _UNKNOWN

    def given(self, *others: "GuardValue") -> "GuardValue":
        return (
            self
            if self.by_release or not any(map(depends_on_release, others))
            else GuardValue(self.data, True)
        )


UNKNOWN = GuardValue(_UNKNOWN)
"""A value that is no guard: the same on every release, as far as can be told."""
UNKNOWN_GUARD = GuardValue(_UNKNOWN, True)
TRUE = GuardValue(True)
FALSE = GuardValue(False)


def depends_on_release(value: GuardValue) -> bool:
    return value.by_release or any(
        isinstance(e, GuardValue) and e.by_release for e in _items(value.data)
    )


def unknown(*causes: GuardValue) -> GuardValue:
    return UNKNOWN_GUARD if any(map(depends_on_release, causes)) else UNKNOWN


def bounded(data: object, *causes: GuardValue) -> GuardValue:
    """Small enough to work with. The code that is checked may be hostile."""
    return GuardValue(data).given(*causes) if _weight(data) <= _HEAVIEST else unknown(*causes)


def negated(truth: GuardValue) -> GuardValue:
    return GuardValue(not truth.data, truth.by_release) if truth.known else truth


def all_of(truths: Iterable[GuardValue]) -> GuardValue:
    """A guard that is known to hold leaves an ordinary condition ordinary."""
    result = TRUE
    for truth in truths:
        if truth.data is False:
            return truth
        if truth.is_unknown_guard or (result.known and not truth.known):
            result = truth
        elif result.known:
            result = result.given(truth)
    return result


def agreed(values: list[GuardValue], *, decided: bool = False) -> GuardValue:
    """One of several values. `decided`: a guard has a say in which."""
    if not values:
        return UNKNOWN
    first = values[0]
    if first.known and all(_same(first.data, each.data) for each in values[1:]):
        return GuardValue(first.data, decided).given(*values)
    # `version = "N/A"`, set before the real one is looked up.
    real = [each for each in values if not _is_placeholder(each)]
    if len(real) == 1 and real[0].by_release and isinstance(real[0].data, str):
        return real[0]
    return UNKNOWN_GUARD if decided and values[1:] else unknown(*values)


def _same(one: object, other: object) -> bool:
    return type(one) is type(other) and one == other


def _is_placeholder(value: GuardValue) -> bool:
    is_text = isinstance(value.data, str) and not any(c in "123456789" for c in value.data)
    return not value.by_release and (is_text or value.data is None)


def _items(data: Any) -> Iterable[object]:
    if type(data) is dict:
        return [*data, *data.values()]
    return data if type(data) in COLLECTIONS else ()


def _weight(data: object) -> int:
    if isinstance(data, str | bytes):
        return 1 + len(data)
    if isinstance(data, int):
        return 1 + data.bit_length() // 3
    return 1 + sum(map(_weight, _items(data)))
