"""The versions that an index or a repository lists, whether or not they were read."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from catalog.model.releases.versions import VersionKey, version_key, without_local
from catalog.model.value import Value


class ListedRelease(Value, frozen=True):
    version: str
    day: str | None = None
    """Of its earliest upload, in UTC: `2026-01-31`."""
    yanked: bool = False

    @property
    def released_at(self) -> datetime | None:
        return datetime.fromisoformat(self.day).replace(tzinfo=UTC) if self.day else None


class Listing(NamedTuple):
    origin: str
    """Names the index or the repository. Its next listing takes this one's place."""
    releases: tuple[ListedRelease, ...]


def release_key(version: str) -> VersionKey:
    """Return the same key for a release and its builds: `2.1`, `2.1.0` and `2.1.0+cpu`."""
    return version_key(without_local(version))


def united(listed: Iterable[ListedRelease]) -> list[ListedRelease]:
    """Return each release once, oldest first. It is yanked only if it is yanked everywhere."""
    found: dict[VersionKey, ListedRelease] = {}
    for each in sorted(listed, key=lambda each: each.version):
        other = found.setdefault(key := release_key(each.version), each)
        day = min(filter(None, [each.day, other.day]), default=None)
        found[key] = ListedRelease(without_local(each.version), day, each.yanked and other.yanked)
    return [found[key] for key in sorted(found)]
