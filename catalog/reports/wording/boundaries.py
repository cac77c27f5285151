"""Releases in words, and where among them something changed."""

from collections.abc import Iterable
from itertools import groupby

from catalog.model.releases.lineage import Boundary
from catalog.model.text import counted

_VERSIONS_NAMED = 5


def versions(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) > _VERSIONS_NAMED:
        return f"{len(listed)} releases from {listed[0]} to {listed[-1]}"
    return " and ".join(filter(None, [", ".join(listed[:-1]), listed[-1]]))


def when(boundary: Boundary, project: str = "") -> str:
    """Return `in torch 2.4.1`, or where that is not known, `after torch 2.1.2, by 2.4.1`."""
    name = f"{project} " if project else ""
    if boundary.exact or boundary.after is None:
        return f"in {name}{boundary.by}"
    return f"after {name}{boundary.after}, by {boundary.by}"


def between(boundary: Boundary) -> str:
    """Return why a boundary is not exact, as `7 releases between are unread`; else nothing."""
    if boundary.after is None:
        return ""
    said = []
    if boundary.skips_numbers:
        said.append("releases between may be unread")
    elif count := len(boundary.unread):
        said.append(f"{counted(count, 'release')} between {'is' if count == 1 else 'are'} unread")
    if boundary.unknown:
        said.append(f"not known for {versions(boundary.unknown)}")
    return "; ".join(said)


def when_each(boundaries: Iterable[Boundary], project: str = "") -> str:
    """Return `in 2.7.1 and 2.8.0, and after 2.1.2, by 2.4.1 (7 releases between are unread)`."""
    every = list(boundaries)
    exact = [each.by for each in every if not between(each)]
    said = [" ".join(filter(None, ["in", project, versions(exact)]))] if exact else []
    for remark, alike in groupby(filter(between, every), between):
        for each in alike:
            said.append(when(each, "" if said else project))
        said[-1] += f" ({remark})"
    return ", and ".join(said)


def since_when(boundary: Boundary) -> str:
    """Return `since 2.4.1`, or `changed after 2.1.2, by 2.4.1; 7 releases between are unread`."""
    if remark := between(boundary):
        return f"changed {when(boundary)}; {remark}"
    return f"since {boundary.by}"
