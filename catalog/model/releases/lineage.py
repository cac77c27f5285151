"""Releases form a tree: which release each one follows, and what lies unread between."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from catalog.model.releases.listing import ListedRelease, release_key, united
from catalog.model.releases.versions import VersionKey, pep440, skipped_numbers, version_key


class Boundary(NamedTuple):
    """Where something changed: after one release, and by another."""

    after: str | None
    """None if it was so in the oldest release that tells."""
    by: str
    unread: tuple[str, ...] = ()
    """The listed releases between. Not yanked ones, nor pre-releases unless `by` is one."""
    unknown: tuple[str, ...] = ()
    """The recorded releases between, of which it is not known."""
    skips_numbers: bool = False
    """No listing tells what lies between, and the numbers leave room for a release."""

    @property
    def exact(self) -> bool:
        return not (self.unread or self.unknown or self.skips_numbers)


class Lineage:
    def __init__(
        self, dates: Mapping[str, datetime | None], listed: Iterable[ListedRelease] = ()
    ) -> None:
        self._dates, self._listings = dates, tuple(listed)
        self.versions = sorted(dates, key=version_key)
        self.previous: dict[str, str | None] = {}
        for index, version in enumerate(self.versions):
            lower = (self.versions[each] for each in reversed(range(index)))
            self.previous[version] = next(
                (e for e in lower if _may_precede(e, dates[e], version, dates[version])), None
            )

    def ancestors(self, version: str) -> Iterator[str]:
        """Nearest first."""
        ancestor = self.previous[version]
        while ancestor is not None:
            yield ancestor
            ancestor = self.previous[ancestor]

    def nearest(self, known: Mapping[str, object]) -> dict[str, str | None]:
        """For each release, its nearest ancestor that is in `known`."""
        nearest: dict[str, str | None] = {}
        for version, previous in self.previous.items():
            if previous is None or previous in known:
                nearest[version] = previous
            else:
                nearest[version] = nearest[previous]
        return nearest

    @cached_property
    def unread(self) -> list[ListedRelease]:
        """What is listed and not recorded, oldest first."""
        read = set(map(release_key, self.versions))
        return [each for each in self._listed if release_key(each.version) not in read]

    def is_listed(self, lower: str, higher: str) -> bool:
        """Return whether the listings reach from one version to the other."""
        if not self._listed:
            return False
        oldest, newest = (release_key(self._listed[end].version) for end in (0, -1))
        return oldest <= release_key(lower) and release_key(higher) <= newest

    def boundary(self, after: str | None, by: str) -> Boundary:
        """Return what lies between a release and an ancestor, or else before the release."""
        start = 0 if after is None else bisect_right(self.unread, version_key(after), key=_key)
        between = self.unread[start : bisect_left(self.unread, version_key(by), key=_key)]
        unread = tuple(
            each.version
            for each in between
            if not each.yanked
            and (_is_prerelease(by) or not _is_prerelease(each.version))
            and _may_precede(each.version, each.released_at, by, self._dates[by])
        )
        unknown = tuple(takewhile(lambda each: each != after, self.ancestors(by)))[::-1]
        steps = pairwise([after, *unknown, by]) if after else ()
        skips = any(not self.is_listed(*step) and any(skipped_numbers(*step)) for step in steps)
        return Boundary(after, by, unread, unknown, skips)

    @cached_property
    def _listed(self) -> list[ListedRelease]:
        return united(self._listings)


def _key(listed: ListedRelease) -> VersionKey:
    return version_key(listed.version)


def _is_prerelease(version: str) -> bool:
    found = pep440(version)
    return found is not None and found.is_prerelease


def _may_precede(
    lower: str, lower_date: datetime | None, higher: str, higher_date: datetime | None
) -> bool:
    if lower_date and higher_date:
        return lower_date.astimezone(UTC).date() <= higher_date.astimezone(UTC).date()
    # A .postN is often a backport, made after the next version had branched off.
    first, second = pep440(lower), pep440(higher)
    if first is None or not first.is_postrelease:
        return True
    return second is not None and pep440(first.base_version) == pep440(second.base_version)
