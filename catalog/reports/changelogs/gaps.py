"""What the sources of two releases could not show."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from catalog.model.log.inventory import RecordedSnapshot, Release
from catalog.model.ops.paths import is_namespace, is_schema_path
from catalog.model.releases.coverage import Fact
from catalog.model.releases.presence import Presence
from catalog.model.releases.versions import version_key
from catalog.model.text import counted
from catalog.query.view import View

_NAMES_SHOWN = 6


@dataclass(frozen=True)
class Gap:
    """Something that the sources did not cover. `names` are text from a source."""

    text: str
    names: tuple[str, ...] = ()


def gaps(view: View, old: Release, new: Release) -> Iterator[Gap]:
    releases = dict.fromkeys([old, new])
    for release in releases:
        if not release.complete:
            names = tuple(snapshot.source.name for snapshot in release.snapshots)
            yield Gap(f"Only part of {release.version} was seen, in", names)
        if unread := tuple(sorted(release.unread_parts)):
            yield Gap(f"Of {release.version}, these parts were not read:", unread)
    if parts := tuple(sorted(old.parts & new.parts)):
        yield Gap("What came or went may be in a part other than those that were read:", parts)
    if unread := _unread_between(view, old, new):
        lead = f"{counted(len(unread), 'release')} between the two went unread"
        yield _naming_some(f"{lead}, and a change may have come in any", unread, version_key)
    if outdated := tuple(each.version for each in releases if each.outdated):
        yield Gap(
            "What an older reader did not look for was not compared, in:",
            outdated,
        )
    for where, scopes in _by_release({each: _unread_modules(each) for each in releases}):
        lead = f"{counted(len(scopes), 'module')} could not be read in {where}"
        yield _naming_some(f"{lead} (compiled, broken, or not in the source)", scopes)
    if undefined := _undefined(view, old) | _undefined(view, new):
        lead = f"No definition was found for {counted(len(undefined), 'operator')}"
        yield _naming_some(
            f"{lead} that a release names (compiled, generated or closed)", undefined
        )
    if old.platforms and new.platforms and old.platforms != new.platforms:
        yield Gap(
            "The wheels are for different platforms, so what only one platform has shows as a "
            "change:",
            tuple(sorted({*old.platforms, *new.platforms})),
        )


def _unread_between(view: View, old: Release, new: Release) -> tuple[str, ...]:
    lower, higher = sorted((old.version, new.version), key=version_key)
    return view.inventory.project(new.project).lineage.boundary(lower, higher).unread


def _by_release(unread: Mapping[Release, set[str]]) -> list[tuple[str, set[str]]]:
    shared = set.intersection(*unread.values())
    groups = [("either release", shared), *((r.version, own - shared) for r, own in unread.items())]
    return [(where, scopes) for where, scopes in groups if scopes]


def _shortest(scope: str) -> tuple[int, str]:
    """The shortest names are the ones that users know."""
    return scope.count("."), scope


def _naming_some(lead: str, scopes: Collection[str], key: Callable[[str], Any] = _shortest) -> Gap:
    names = sorted(scopes, key=key)
    tail = ", among them" if len(names) > _NAMES_SHOWN else ""
    return Gap(f"{lead}{tail}:", tuple(names[:_NAMES_SHOWN]))


def _unread_modules(release: Release) -> set[str]:
    """Holes in a whole source that no other source fills."""
    return {
        scope
        for snapshot in release.snapshots
        for scope in _holes(snapshot)
        if not (
            _is_operator(snapshot, scope)
            or is_namespace(scope)
            or _is_only_extended(snapshot, scope)
        )
        and not any(other.coverage.covers(scope) for other in release.snapshots)
    }


def _undefined(view: View, release: Release) -> set[str]:
    """Operators that a source mentions, and none defines."""
    places = {
        (release, scope)
        for snapshot in release.snapshots
        for scope in _holes(snapshot)
        if _is_operator(snapshot, scope)
    }
    states = view.loader.states(places)
    return {name for (_, name), state in states.items() if state.presence is Presence.UNKNOWN}


def _holes(snapshot: RecordedSnapshot) -> list[str]:
    coverage = snapshot.coverage
    return [scope for scope, seen in coverage.rules.items() if coverage.complete and not seen]


def _is_only_extended(snapshot: RecordedSnapshot, scope: str) -> bool:
    """Another project's package, of which this one has only the part that it adds."""
    rules = snapshot.coverage.rules if scope.isidentifier() else {}
    return any(seen and each.startswith(f"{scope}.") for each, seen in rules.items())


def _is_operator(snapshot: RecordedSnapshot, scope: str) -> bool:
    if is_schema_path(scope):
        return not is_namespace(scope)
    sought = not snapshot.coverage.unsought >= {Fact.KERNELS, Fact.C_APIS}
    return sought and scope.isidentifier() and not scope.islower()
