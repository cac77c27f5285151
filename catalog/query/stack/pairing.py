"""Choosing each layer's release so that it goes with those that were named."""

from collections.abc import Mapping
from typing import NamedTuple

from catalog.model.log.inventory import Inventory, Project, Release
from catalog.model.releases.versions import pep440, version_key
from catalog.query.stack.layers import BACKEND
from catalog.query.stack.locating import preferred


class Substitute(NamedTuple):
    """The nearest release, used since the catalog lacks the one that goes with another."""

    used: Release
    goes_with: Release
    wanted: str | None
    """None where no release of `used`'s project is known to go with it."""


class Matched(NamedTuple):
    chosen: dict[str, Release]
    """By project: those that were named, and those that go with them."""
    substitutes: tuple[Substitute, ...] = ()


def matched(inventory: Inventory, named: Mapping[str, Release]) -> Matched:
    """Return the releases of the other layers too. The backend's say which go together."""
    chosen = dict(named)
    substitutes = []
    backend = inventory.find(BACKEND)
    if backend and BACKEND not in named:
        pairs = {each: each.goes_with for each in preferred(backend)}
        asked = [each for each in named.values() if any(each.project in p for p in pairs.values())]
        if asked:
            chosen[BACKEND] = min(
                pairs,
                key=lambda each: [_distance(pairs[each].get(r.project), r.version) for r in asked],
            )
            substitutes += [
                Substitute(chosen[BACKEND], each, None)
                for each in asked
                if _distance(pairs[chosen[BACKEND]].get(each.project), each.version) != _SAME
            ]
    for release in list(chosen.values()):
        for name, version in release.goes_with.items():
            if name not in chosen and (project := inventory.find(name)):
                chosen[name] = project.find(version) or _nearest(project, version)
                if project.find(version) is None:
                    substitutes.append(Substitute(chosen[name], release, version))
    return Matched(chosen, tuple(substitutes))


_SAME = (0, 0, 0, 0)


def _nearest(project: Project, version: str) -> Release:
    return min(preferred(project), key=lambda each: _distance(each.version, version))


def _distance(version: str | None, wanted: str) -> tuple[float, ...]:
    """Return how far apart two versions are, by their first three numbers."""
    if version is None:
        return (float("inf"),)
    (major, *rest), (wanted_major, *wanted_rest) = _numbers(version), _numbers(wanted)
    # From another major version, the nearest is the last before it or the first after it.
    direction = (major > wanted_major) - (major < wanted_major)
    apart = [
        direction * own if direction else abs(own - other)
        for own, other in zip(rest, wanted_rest, strict=True)
    ]
    return abs(major - wanted_major), *apart, version_key(version) != version_key(wanted)


def _numbers(version: str) -> list[int]:
    parsed = pep440(version)
    return [*(parsed.release if parsed else ()), 0, 0, 0][:3]
