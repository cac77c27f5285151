"""The version specifier that selects the releases where something works."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice, pairwise

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from catalog.model.releases.lineage import Lineage
from catalog.model.releases.versions import pep440, skipped_numbers, version_key

_MOST_SKIPPED = 100
"""More numbers than this are not written out: they are dates, or builds."""


def specifier(lineage: Lineage, works: Mapping[str, bool]) -> str | None:
    """Return the pin, or None if no release works or one is outside PEP 440.

    A recorded release that `works` leaves out is unknown, and is not admitted. Both bounds are
    releases that work, and the upper one is left open if the newest recorded release works. An
    unread release is admitted unless it lies beside one that fails.
    """
    return _specifier(lineage, tuple(works.items()))


@lru_cache(maxsize=1024)
def _specifier(lineage: Lineage, pattern: tuple[tuple[str, bool], ...]) -> str | None:
    """Cached, since most ops share one of a few patterns."""
    works = dict(pattern)
    versions = sorted({*lineage.versions, *works}, key=version_key)
    working = [index for index, version in enumerate(versions) if works.get(version)]
    if not working or not all(map(pep440, versions)):
        return None
    first, last, holes = versions[working[0]], versions[working[-1]], list[str]()
    for low, high in pairwise(working):
        between = versions[low + 1 : high]
        if not any(version in works for version in between):
            holes += between
        elif (hole := _hole(lineage, versions[low : high + 1])) is not None:
            holes += hole
        else:
            first, holes = versions[high], []
    if last == versions[-1]:
        clauses = [f">={first}", *(f"!={each}" for each in holes)]
    elif first == last:
        clauses = [f"=={first}"]
    else:
        clauses = [f">={first}", *(f"!={each}" for each in holes), f"<={last}"]
    try:
        selected = SpecifierSet(",".join(clauses), prereleases=True)
    except InvalidSpecifier:  # A local version cannot be a bound.
        return None
    admits_more = any(each in selected and not works.get(each) for each in versions)
    return None if admits_more else ",".join(clauses)


def _hole(lineage: Lineage, recorded: list[str]) -> list[str] | None:
    """Return what shuts out all between the first and the last; None if that is too much."""
    low, high = Version(recorded[0]), Version(recorded[-1])
    unread = [each.version for each in lineage.unread if not each.yanked]
    unread = [each for each in unread if (found := pep440(each)) and low < found < high]
    for lower, higher in pairwise(recorded):
        if not lineage.is_listed(lower, higher):
            skipped = list(islice(skipped_numbers(lower, higher), _MOST_SKIPPED + 1))
            if len(skipped) > _MOST_SKIPPED:
                return None
            unread += skipped
    inside = sorted({*recorded[1:-1], *unread}, key=version_key)
    return list(dict.fromkeys(_widened(inside, low, high))) if unread else inside


def _widened(versions: list[str], low: Version, high: Version) -> Iterator[str]:
    """Yield each version as its widest series, `2.*` or `2.3.*`, that holds neither bound."""
    for version in versions:
        found = Version(version)
        epoch = f"{found.epoch}!" if found.epoch else ""
        series = (f"{epoch}{found.major}.*", f"{epoch}{found.major}.{found.minor}.*")
        apart = (s for s in series if not any(SpecifierSet(f"=={s}").filter([low, high], True)))
        yield next(apart, version)
