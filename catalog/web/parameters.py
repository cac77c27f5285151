"""A request's parameters, as typed values or a clear error. An empty field is one left out."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import unquote, urlencode

from starlette.requests import Request

from catalog.frameworks.chips import target_key
from catalog.model.errors import BadInput, NotFound
from catalog.model.log.inventory import Project, Release
from catalog.model.releases.versions import version_key
from catalog.query.targets import release_targets
from catalog.query.view import View
from catalog.query.withdrawals import withdrawal
from catalog.web import links
from catalog.web.failures import Withdrawn

E = TypeVar("E", bound=StrEnum)
T = TypeVar("T")

_LONGEST_NUMBER = 18
_ECHOED = 80


class Paged(NamedTuple, Generic[T]):
    items: Sequence[T]
    first: int
    """Counted from 1."""
    total: int
    previous: str | None
    next: str | None


def refuse_nuls(request: Request) -> None:
    values = [*request.path_params.values(), *(v for _, v in request.query_params.multi_items())]
    if any("\0" in value for value in values):
        raise BadInput("the address has a NUL character in it, which no name has")


def project(request: Request, view: View) -> Project:
    name = unquote(request.path_params["project"])
    if not view.inventory.find(name):
        asked = request.path_params.get("version") or text(request, "release")
        _refuse_withdrawn(view, name, asked)
    return view.inventory.project(name)


def release(view: View, owner: Project, version: str) -> Release:
    if not owner.exactly(version):
        _refuse_withdrawn(view, owner.name, version)
    return owner.release(version)


def _refuse_withdrawn(view: View, name: str, version: str | None) -> None:
    if event := withdrawal(view, name, version):
        raise Withdrawn(event)


def text(request: Request, name: str) -> str | None:
    return request.query_params.get(name, "").strip() or None


def prefixes(request: Request) -> list[str]:
    """`prefix` may be repeated, and each may hold several."""
    return " ".join(request.query_params.getlist("prefix")).replace(",", " ").split()


def target(request: Request, view: View, *releases: Release) -> tuple[str | None, list[str]]:
    """Return the target that was asked for, as the releases spell it, and those to offer."""
    known = dict.fromkeys(name for each in releases for name in release_targets(view, each))
    asked = text(request, "target")
    if asked:
        asked = next((each for each in known if target_key(each) == target_key(asked)), asked)
    return asked, sorted({*known, *filter(None, [asked])}, key=version_key)


def flag(request: Request, name: str) -> bool:
    value = text(request, name)
    if value not in (None, "0", "1"):
        raise _bad(name, "1 or 0", value)
    return value == "1"


def number(request: Request, name: str) -> int | None:
    value = text(request, name)
    return None if value is None else natural(name, value)


def natural(name: str, value: str) -> int:
    if not (value.isascii() and value.isdigit() and len(value) <= _LONGEST_NUMBER and int(value)):
        raise _bad(name, "a whole number from 1", value)
    return int(value)


def moment(request: Request, name: str, clock: time) -> datetime | None:
    value = text(request, name)
    try:
        return None if value is None else datetime.combine(date.fromisoformat(value), clock, UTC)
    except ValueError:
        raise _bad(name, "a day such as 2026-01-31", value) from None


def choices(request: Request, name: str, options: type[E]) -> list[E]:
    known = {option.lower(): option for option in options}
    values = [value.lower() for value in request.query_params.getlist(name) if value]
    for value in values:
        if value not in known:
            raise _bad(name, f"one of {', '.join(known)}", value)
    return [known[value] for value in dict.fromkeys(values)]


def page_of(request: Request, items: Sequence[T], size: int) -> Paged[T]:
    page, last = number(request, "page") or 1, max(1, -(-len(items) // size))
    if page > last:
        raise NotFound(f"there is no page {page} of these results; the last is {last}")
    return Paged(
        items[(page - 1) * size : page * size],
        (page - 1) * size + 1,
        len(items),
        same_page_with(request, page=page - 1) if page > 1 else None,
        same_page_with(request, page=page + 1) if page < last else None,
    )


def same_page_with(request: Request, **changed: links.Value) -> str:
    """A relative link, which keeps the other parameters."""
    asked = request.query_params
    kept = [(name, value) for name, value in asked.multi_items() if name not in changed]
    pairs = [(name, value) for name, value in [*kept, *changed.items()] if value]
    return "?" + urlencode(pairs, doseq=True, safe=":")


def _bad(name: str, expected: str, value: str | None) -> BadInput:
    return BadInput(f"{name} must be {expected}, not {(value or '')[:_ECHOED]}")
