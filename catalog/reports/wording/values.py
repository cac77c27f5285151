"""How values that changed read to a person: only what differs."""

import ast
import json
from collections.abc import Callable

from catalog.model.changes.difference import Difference, DtypeShift
from catalog.model.log.encoding import canonical
from catalog.model.text import counted

Quote = Callable[[str], str]
"""Marks text from a source, as Markdown does with backticks."""

_MEMBERS_SHOWN = 6
_LONGEST_VALUE = 80


def shifted_dtypes(shift: DtypeShift, quote: Quote, *, in_full: bool) -> str:
    """Return `bfloat16 for x, y`, then the combinations that have no such dtype: all, or one."""
    by_parameters: dict[tuple[str, ...], list[str]] = {}
    for dtype, parameters in shift.wholly:
        by_parameters.setdefault(parameters, []).append(dtype)
    said = [
        f"{', '.join(map(quote, dtypes))} for {', '.join(map(quote, parameters))}"
        for parameters, dtypes in by_parameters.items()
    ]
    names = shift.table.parameters
    told = {(name, dtype) for dtype, parameters in shift.wholly for name in parameters}
    rows = [r for r in shift.table.combinations if told.isdisjoint(zip(names, r, strict=True))]
    how_many = counted(len(rows), "other combination" if said else "combination")
    if in_full and rows[1:]:
        listed = "; ".join(quote(", ".join(row)) for row in rows)
        said.append(f"{how_many} of dtypes for {quote(', '.join(names))}: {listed}")
    elif rows:
        first = quote(", ".join(map("=".join, zip(names, rows[0], strict=True))))
        said.append(
            f"{how_many} of dtypes, such as {first}" if rows[1:] else f"the combination {first}"
        )
    return "; ".join(said)


def behind_defaults(found: Difference, quote: Quote) -> str:
    """The name behind a value that changed, or the values behind names that did."""
    old, new = found.old_parameter, found.new_parameter
    if not (old and new and (old.default_value or new.default_value)):
        return ""
    if found.after != new.default:
        return f" (the value of {quote(new.default or '')})"
    was, now = (quote(each.default_value or each.default or "") for each in (old, new))
    return f" (from {was} to {now})"


def new_value(before: str, after: str, quote: Quote) -> str:
    if max(len(before), len(after)) > _LONGEST_VALUE:
        old, new = _members(before), _members(after)
        ends = ("gained", new, old), ("lost", old, new)
        edits = [
            f"{verb} {_some(only, quote)}"
            for verb, ours, theirs in ends
            if (only := [_cut(each) for each in ours if each not in theirs])
        ]
        if old and new:
            return f"its value {' and '.join(edits) or 'is in another order'}"
    return f"its value changed from {quote(_cut(before))} to {quote(_cut(after))}"


def _members(literal: str) -> list[str]:
    try:
        value = ast.literal_eval(literal)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return []
    if isinstance(value, dict):
        return [f"{key!r}: {each!r}" for key, each in value.items()]
    if isinstance(value, set):
        return sorted(map(repr, value))
    return list(map(repr, value)) if isinstance(value, list | tuple) else []


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _some(texts: list[str], quote: Quote) -> str:
    rest = len(texts) - _MEMBERS_SHOWN
    return ", ".join(map(quote, texts[:_MEMBERS_SHOWN])) + (
        f" and {rest:,} more" if rest > 0 else ""
    )


def edited_members(before: str | None, after: str | None, quote: Quote) -> str | None:
    """For an attribute that is a list or a map: only the members that differ."""
    try:
        old, new = json.loads(before or "null"), json.loads(after or "null")
    except ValueError:
        return None

    def spelled(value: object) -> str:
        return quote(value if isinstance(value, str) else canonical(value))

    if isinstance(old, list) and isinstance(new, list):
        ends = ("gained", new, old), ("lost", old, new)
        members = (
            (verb, [spelled(m) for m in ours if m not in other]) for verb, ours, other in ends
        )
        return " and ".join(f"{verb} {', '.join(some)}" for verb, some in members if some)
    if isinstance(old, dict) and isinstance(new, dict):
        return "; ".join(
            f"for {quote(key)} is now {spelled(new.get(key))} (was {spelled(old.get(key))})"
            for key in sorted({*old, *new})
            if old.get(key) != new.get(key)
        )
    return None
