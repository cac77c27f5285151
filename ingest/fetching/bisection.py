"""Which release to read next, to find where something began or ceased to work.

The choice depends only on what has been read, so a search that was interrupted goes on where it
stopped, and one that has ended reads nothing more.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import dropwhile, groupby, pairwise, takewhile
from typing import NamedTuple

from catalog.model.releases.listing import ListedRelease

_MOST_READS = 16
"""Enough for one boundary among some 250 releases, though both ends lack the name."""
_FIRST_SAMPLES = 4
_MOST_SAMPLES = 12


class Verdict(Enum):
    WORKS = auto()
    FAILS = auto()
    FAILS_OTHERWISE = auto()
    """As where the whole module is missing."""
    UNKNOWN = auto()


class Goal(NamedTuple):
    near: str | None = None
    """The release that fails. The boundaries next to it are sought; by default, the newest."""
    likely: Sequence[str] = ()
    """Releases that probably work."""
    every: bool = False
    """Seek all boundaries, back to the oldest release."""


_Read = dict[int, Verdict]
"""By place among the releases, in order."""


def next_release(
    releases: Sequence[ListedRelease], verdicts: Mapping[str, Verdict], goal: Goal
) -> str | None:
    """Return the release to read, or None when done. `verdicts` has each one that was read."""
    places = {each.version: place for place, each in enumerate(releases)}
    read = {place: verdicts[version] for version, place in places.items() if version in verdicts}
    near = places.get(goal.near or "")
    likely = [places[each] for each in goal.likely if each in places]
    wanted = _wanted(releases, read, near, likely, every=goal.every) if releases else ()
    return next((releases[place].version for place in wanted if place not in read), None)


def _wanted(
    releases: Sequence[ListedRelease],
    read: _Read,
    near: int | None,
    likely: Sequence[int],
    *,
    every: bool,
) -> Iterator[int]:
    """Yield the places that the answer needs, read or not, the most telling first."""
    if near is not None:
        yield near
        if read[near] is Verdict.WORKS:
            return
    if Verdict.WORKS not in read.values():
        yield from likely
    yield len(releases) - 1
    if Verdict.WORKS not in read.values():
        yield from _sample(len(releases), read)
        return
    for low, high in _boundaries(read, near, every=every):
        yield (low + high) // 2
        yield from _predecessor(releases, high)
    lowest = min(read)
    since_working = set(dropwhile(lambda each: each is not Verdict.WORKS, read.values()))
    may_fail = Verdict.FAILS in read.values() or Verdict.UNKNOWN in since_working
    unexplained = not every and near is None and not may_fail
    # A name that is missing in the middle is likelier than one that only the first releases lack.
    if unexplained and len(read) < _FIRST_SAMPLES:
        yield from _sample(len(releases), read)
    if (every or unexplained) and read[lowest] is Verdict.WORKS:
        # The oldest release often settles it at once, but is one read more where it does not.
        yield lowest // 2 if len(read) + lowest.bit_length() == _MOST_READS else 0
    if unexplained:
        yield from _sample(len(releases), read)


def _boundaries(read: _Read, near: int | None, *, every: bool) -> Iterator[tuple[int, int]]:
    """Yield the neighbours among the read releases between which it changes, newest first."""
    places = list(read)
    failing = [place for place in places if read[place] is Verdict.FAILS] or [
        place for place in places if read[place] is Verdict.FAILS_OTHERWISE
    ]
    runs = [
        list(run)
        for works, run in groupby(places, lambda place: read[place] is Verdict.WORKS)
        if not works
    ]
    for run in reversed(runs):
        if near is not None and not every and near not in run:
            continue
        if near is None and not every and run[-1] < max(failing, default=0):
            continue
        above = [place for place in places if place > run[-1]][:1]
        below = [place for place in places if place < run[0]][-1:]
        for working, inwards in ((above, run[::-1]), (below, run)):
            if working:
                # Releases of which it is not known are passed over, to one that is known to fail.
                unknown = list(takewhile(lambda place: read[place] is Verdict.UNKNOWN, inwards))
                steps = list(pairwise([*working, *inwards[: len(unknown) + 1]]))
                # A working release next to the failing one would make the other step needless.
                yield from ((min(step), max(step)) for step in (steps[-1], steps[0]))


def _predecessor(releases: Sequence[ListedRelease], place: int) -> list[int]:
    """Return the release that this one follows, which a later backport is not."""
    day = releases[place].day or "9999"
    return [each for each in range(place) if (releases[each].day or "") <= day][-1:]


def _sample(count: int, read: _Read) -> Iterator[int]:
    """Yield the middle of the widest stretch that is unread, until only narrow ones are left."""

    def weight(gap: tuple[int, int]) -> float:
        low, high = gap
        ends = {read[each] for each in gap if each in read}
        unlikely = ends == {Verdict.FAILS_OTHERWISE} != set(read.values())
        return (high - low - 1) * (1 + high / count / 5) / (4 if unlikely else 1)

    low, high = widest = max(pairwise([-1, *read]), key=weight)
    # Where no release tells anything, as in compiled code, more of them would not either.
    most = _FIRST_SAMPLES if set(read.values()) == {Verdict.UNKNOWN} else _MOST_SAMPLES
    if weight(widest) and (len(read) < most or weight(widest) > 2 * count / most):
        yield (low + high) // 2
