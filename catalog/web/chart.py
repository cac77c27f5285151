"""The geometry of a project's chart: a labelled row of bars for added, changed and removed."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from catalog.query.caches import Activity

ROW_HEIGHT = 44
_TALLEST_BAR = 26
_MOST_LABELS = 12
"""Above this many releases only each row's peak has its number, since more would collide."""


class Bar(NamedTuple):
    centre: float
    """In percent of the width, so that the bars stretch and the text does not."""
    height: float
    count: int | None
    """None where there is no release to compare with."""
    labelled: bool


class Chart(NamedTuple):
    noun: str
    versions: Sequence[str]
    bar_width: float
    rows: dict[str, list[Bar]]
    row_height: int = ROW_HEIGHT


def draw(versions: Sequence[str], activity: Activity) -> Chart:
    tallies = [activity.tallies.get(version) for version in versions]
    counts = {
        "added": [tally and tally.added for tally in tallies],
        "changed": [tally and tally.changed for tally in tallies],
        "removed": [tally and tally.removed for tally in tallies],
    }
    highest = max((count for row in counts.values() for count in row if count), default=1)
    rows = {name: _bars(row, highest) for name, row in counts.items()}
    noun = "operators" if activity.operators_only else "public ops"
    return Chart(noun, versions, min(70 / len(versions), 6), rows)


def _bars(counts: Sequence[int | None], highest: int) -> list[Bar]:
    peak = max(range(len(counts)), key=lambda index: counts[index] or 0)
    return [
        Bar(
            round((index + 0.5) * 100 / len(counts), 2),
            # On a linear scale, one large release would flatten all the others.
            round(max(2, _TALLEST_BAR * sqrt(count / highest)), 1) if count else 0,
            count,
            len(counts) <= _MOST_LABELS or (index == peak and bool(count)),
        )
        for index, count in enumerate(counts)
    ]
