"""The geometry of a project's chart: a labelled row of bars for added, changed and removed."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from catalog.model.changes.tally import Activity
from catalog.reports.wording.pages.projects import counted_ops

_TALLEST_BAR = 26
_MOST_LABELS = 12
"""With more releases, labels would collide: only each row's peak and a few versions have one."""
_SPARSE_LABELS = 6


class Bar(NamedTuple):
    centre: float
    """In percent of the width, so that the bars stretch and the text does not."""
    height: float
    ops: int | None
    """None where it is not known."""
    at_least: bool
    """One of the two releases is only partly known."""
    labelled: bool


class Chart(NamedTuple):
    noun: str
    bar_width: float
    rows: dict[str, list[Bar]]
    ticks: dict[str, float]
    """The centres of the releases that are named."""


def draw(versions: Sequence[str], activity: Activity, narrow: bool) -> Chart:
    tallies = [activity.tallies.get(version) for version in versions]
    counts = {
        "added": [tally and tally.added for tally in tallies],
        "changed": [tally and tally.changed for tally in tallies],
        "removed": [tally and tally.removed for tally in tallies],
    }
    partial = [bool(tally and tally.partial) for tally in tallies]
    highest = max((count for row in counts.values() for count in row if count), default=1)
    total = len(versions)
    roomy = total <= (_SPARSE_LABELS if narrow else _MOST_LABELS)
    named = total if roomy else _SPARSE_LABELS
    indexes = [each * (total - 1) // max(named - 1, 1) for each in range(named)]
    return Chart(
        counted_ops(activity),
        min(70 / total, 6),
        {name: _bars(row, partial, highest, roomy) for name, row in counts.items()},
        {versions[index]: _centre(index, total) for index in indexes},
    )


def _bars(
    counts: Sequence[int | None], partial: Sequence[bool], highest: int, roomy: bool
) -> list[Bar]:
    peak = max(range(len(counts)), key=lambda index: counts[index] or 0)
    return [
        Bar(
            _centre(index, len(counts)),
            # On a linear scale, one large release would flatten all the others.
            round(max(2, _TALLEST_BAR * sqrt(count / highest)), 1) if count else 0,
            count,
            partial[index],
            count is None or roomy or (index == peak and count > 0),
        )
        for index, count in enumerate(counts)
    ]


def _centre(index: int, total: int) -> float:
    return round((index + 0.5) * 100 / total, 2)
