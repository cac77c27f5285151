"""Overloads of compiled code, which picks one by the types of the arguments."""

import re
from collections.abc import Sequence

from catalog.model.ops.signature import Signature

# Numbers and None are left out: too many aliases stand for them.
_PLAIN_TYPES = {"str": "str", "bytes": "bytes", "ellipsis": "...", "EllipsisType": "..."}
_ANYTHING = {"Any", "object"}


def type_names(annotation: str | None) -> set[str]:
    """`Sequence`, `str` and `None` of `typing.Sequence[str | None]`."""
    return {name.rpartition(".")[2] for name in re.findall(r"[A-Za-z_][\w.]*", annotation or "")}


def loses_a_type(lost: Signature, old: Sequence[Signature], new: Sequence[Signature]) -> bool:
    """Whether `lost` took a plain type for a parameter that no remaining overload takes there.

    A remaining annotation that is new may be an alias that covers it, and so proves nothing.
    """
    for parameter in lost.parameters:
        before, after = (
            {p.type for each in side for p in each.parameters if p.name == parameter.name}
            for side in (old, new)
        )
        remaining = set[str]().union(*map(type_names, after))
        known = after and after <= before and None not in after and not remaining & _ANYTHING
        if known and _plain(type_names(parameter.type)) - _plain(remaining):
            return True
    return False


def _plain(names: set[str]) -> set[str]:
    return {_PLAIN_TYPES[name] for name in names if name in _PLAIN_TYPES}
