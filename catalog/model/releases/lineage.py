"""Releases form a tree: which release each one follows."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from catalog.model.releases.versions import pep440, version_key


class Lineage:
    def __init__(self, dates: Mapping[str, datetime | None]) -> None:
        self.versions = sorted(dates, key=version_key)
        self.previous: dict[str, str | None] = {}
        for index, version in enumerate(self.versions):
            lower = (self.versions[each] for each in reversed(range(index)))
            self.previous[version] = next(
                (each for each in lower if _may_precede(each, version, dates)), None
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


def _may_precede(lower: str, higher: str, dates: Mapping[str, datetime | None]) -> bool:
    lower_date, higher_date = dates[lower], dates[higher]
    if lower_date and higher_date:
        return lower_date.astimezone(UTC).date() <= higher_date.astimezone(UTC).date()
    # A .postN is often a backport, made after the next version had branched off.
    first, second = pep440(lower), pep440(higher)
    if first is None or not first.is_postrelease:
        return True
    return second is not None and pep440(first.base_version) == pep440(second.base_version)
