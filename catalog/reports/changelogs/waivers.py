"""A waiver file: changes that a project has decided to accept."""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from catalog.model.changes.change import Change
from catalog.model.decoding import decoded
from catalog.model.errors import BadInput


class Waiver(NamedTuple):
    id: str
    reason: str
    expires: date | None = None
    """The last day on which it holds."""

    def holds_on(self, day: date) -> bool:
        return self.expires is None or day <= self.expires


def with_modules(waivers: Mapping[str, Waiver], changes: Iterable[Change]) -> dict[str, Waiver]:
    """Waiving every function and class of a module waives it, until the first of those expires."""
    found = dict(waivers)
    for change in changes:
        if (ids := change.folded_ids) and all(each in waivers for each in ids):
            first = min((waivers[each] for each in ids), key=lambda each: each.expires or date.max)
            found.setdefault(change.id, first)
    return found


def read_waivers(path: Path) -> list[Waiver]:
    try:
        document = tomllib.loads(decoded(path.read_bytes()))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not a TOML file of [[waiver]] tables: {error}") from None
    tables = document.pop("waiver", [])
    if document or not isinstance(tables, list):
        raise BadInput(f"{path} may hold only [[waiver]] tables, each with an id and a reason")
    return [_waiver(table, f"{path}, waiver {number}") for number, table in enumerate(tables, 1)]


def _waiver(table: Any, place: str) -> Waiver:
    if not isinstance(table, dict):
        raise BadInput(f"{place}: write it as a [[waiver]] table")
    if unknown := table.keys() - Waiver._fields:
        raise BadInput(f"{place}: {min(unknown)} is not one of id, reason and expires")
    for key in ("id", "reason"):
        if not isinstance(table.get(key), str) or not table[key].strip():
            raise BadInput(f"{place}: it needs `{key}`, as text")
    return Waiver(table["id"].strip(), table["reason"], _day(table.get("expires"), place))


def _day(value: Any, place: str) -> date | None:
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, date):
        return value
    try:
        return date.fromisoformat(value)
    except (TypeError, ValueError):
        raise BadInput(f"{place}: expires must be a day such as 2027-01-31") from None
