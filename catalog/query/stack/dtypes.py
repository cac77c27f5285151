"""A kernel's dtypes against its chips, and what each release changed in that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.frameworks.chips import current_name
from catalog.model.ops.dtypes import Dtypes
from catalog.model.releases.lineage import Lineage
from catalog.query.ops import Timeline

Taken = frozenset[tuple[str, str]]
"""Each parameter with each dtype that it takes in some combination."""


class Cell(NamedTuple):
    taken: bool | None
    """None where the release states no dtypes for the chip."""
    since: str | None = None
    """The release that brought it or took it away, where an earlier one is known to differ."""


class ParameterGroup(NamedTuple):
    """Parameters whose rows are the same."""

    parameters: list[str]
    rows: dict[str, tuple[Cell, ...]]


class DtypeRevision(NamedTuple):
    """What a release changed for some chips, against the nearest before it that states them."""

    release: str
    after: str
    chips: list[str]
    stated: bool | None
    """True where they are stated for the first time, and False where they no longer are."""
    gained: Taken = frozenset()
    lost: Taken = frozenset()


class DtypeGrid(NamedTuple):
    chips: list[str]
    """Those that the release states come first."""
    groups: list[ParameterGroup]
    revisions: list[DtypeRevision]
    """Newest first."""


def dtype_grid(lineage: Lineage, timeline: Timeline, version: str) -> DtypeGrid | None:
    """None if no release states any dtypes."""
    tables = {
        release: {current_name(chip): each for chip, each in (found.dtypes or {}).items()}
        for release, state in timeline.items()
        if (found := state.definition) and found.dtypes is not None
    }
    shown = timeline[version].definition
    named = map(current_name, (shown and shown.targets) or ())
    chips = sorted({*named, *(chip for each in tables.values() for chip in each)})
    chips.sort(key=lambda chip: chip not in tables.get(version, {}))
    if not any(tables.values()):
        return None
    line = [each for each in (version, *lineage.ancestors(version)) if each in tables]
    past = {
        chip: {each: _taken(tables[each][chip]) for each in line if chip in tables[each]}
        for chip in chips
    }
    parameters = [p for each in tables.get(version, {}).values() for p in each.parameters]
    groups = _groups(list(dict.fromkeys(parameters)), past, version)
    return DtypeGrid(chips, groups, list(_revisions(lineage, tables)))


def _taken(dtypes: Dtypes) -> Taken:
    return frozenset(
        pair for row in dtypes.combinations for pair in zip(dtypes.parameters, row, strict=True)
    )


def _groups(
    parameters: list[str], past: Mapping[str, Mapping[str, Taken]], version: str
) -> list[ParameterGroup]:
    """`past` has, for each chip, the releases on this one's line that state it, newest first."""
    dtypes = defaultdict(set)
    for taken in (each for releases in past.values() for each in releases.values()):
        for parameter, dtype in taken:
            dtypes[parameter].add(dtype)
    groups: dict[object, ParameterGroup] = {}
    for parameter in parameters:
        rows = {
            dtype: tuple(_cell(each, version, (parameter, dtype)) for each in past.values())
            for dtype in sorted(dtypes[parameter])
        }
        groups.setdefault(tuple(rows.items()), ParameterGroup([], rows)).parameters.append(
            parameter
        )
    return list(groups.values())


def _cell(releases: Mapping[str, Taken], version: str, pair: tuple[str, str]) -> Cell:
    if version not in releases:
        return Cell(None)
    taken, since = pair in releases[version], version
    for release, pairs in releases.items():
        if (pair in pairs) != taken:
            return Cell(taken, since)
        since = release
    return Cell(taken)


def _revisions(
    lineage: Lineage, tables: Mapping[str, Mapping[str, Dtypes]]
) -> Iterator[DtypeRevision]:
    for release in reversed(list(tables)):
        earlier = [each for each in lineage.ancestors(release) if each in tables]
        alike: dict[object, DtypeRevision] = {}
        for chip in sorted({*tables[release], *tables[earlier[0]]}) if earlier else ():
            last = next((each for each in earlier if chip in tables[each]), None)
            if last is None or chip not in tables[release]:
                revision = DtypeRevision(release, earlier[0], [], last is None)
            else:
                old, new = tables[last][chip], tables[release][chip]
                # A parameter that came or went is a change of the signature.
                both = {*old.parameters} & {*new.parameters}
                before, now = (
                    frozenset(pair for pair in _taken(each) if pair[0] in both)
                    for each in (old, new)
                )
                if before == now:
                    continue
                revision = DtypeRevision(release, last, [], None, now - before, before - now)
            told = revision.after, revision.stated, revision.gained, revision.lost
            alike.setdefault(told, revision).chips.append(chip)
        yield from alike.values()
