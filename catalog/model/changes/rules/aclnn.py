"""An aclnn function is loaded by name and called by position, so nothing checks a call."""

import re

from catalog.model.changes.difference import BREAKING, SAFE, ChangeKind, Difference, Verdict
from catalog.model.changes.pairing import Pairing


def judge(difference: Difference, pairing: Pairing) -> Verdict:
    if difference.kind is ChangeKind.PARAMETER_RENAMED:
        return SAFE
    # What gains a `const` takes all that it took.
    old, new = _words(difference.before or ""), _words(difference.after or "")
    return SAFE if _only_const_differs(difference) and len(new) > len(old) else BREAKING


def is_a_slip(difference: Difference) -> bool:
    """For a prototype from the docs, which are careless with `const` and with names."""
    return difference.kind is ChangeKind.PARAMETER_RENAMED or _only_const_differs(difference)


def _only_const_differs(difference: Difference) -> bool:
    old, new = _words(difference.before or ""), _words(difference.after or "")
    return difference.kind is ChangeKind.TYPE_CHANGED and _unqualified(old) == _unqualified(new)


def same_type(old: str, new: str) -> bool:
    return _words(old) == _words(new)


def _words(c_type: str) -> list[str]:
    """`const` on the parameter itself, rather than on what it points to, is no part of its type."""
    pointee, star, own = c_type.rpartition("*")
    words = re.findall(r"\w+|\S", pointee + star)
    qualifiers = [word for word in words if word == "const"]
    return qualifiers + _unqualified(words + re.findall(r"\w+|\S", own))


def _unqualified(words: list[str]) -> list[str]:
    return [word for word in words if word != "const"]
