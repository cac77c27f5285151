"""What a term may stand for."""

from typing import NamedTuple, TypeAlias

from catalog.check.code.terms import OwnClass, OwnFunction, OwnInstance, OwnModule, Place
from catalog.compat.reference import Reference

Symbol: TypeAlias = Reference | OwnModule | OwnClass | OwnInstance | OwnFunction | None
"""None is what cannot be told."""


class Option(NamedTuple):
    symbol: Symbol
    made_at: tuple[Place, ...] = ()
    """It is this thing only if all of these have run."""


Meaning: TypeAlias = tuple[Option, ...]
"""Empty for Python's `None`: a placeholder, which leaves what else a name may hold."""

UNRESOLVED: Meaning = (Option(None),)


def only(meaning: Meaning) -> Symbol:
    symbols = {each.symbol for each in meaning}
    return symbols.pop() if len(symbols) == 1 else None
