"""An op's dtypes against its chips, and what each release changed in that."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.frameworks.chips import current_name
from catalog.model.ops.definition import Definition
from catalog.model.ops.dtypes import ParameterDtypes
from catalog.model.ops.support import data_parameters, parameters_on, stated_chips
from catalog.model.releases.lineage import Lineage
from catalog.query.ops import Timeline
from catalog.query.stack.steps import Step
from catalog.query.stack.support import taken, ways_down

Taken = frozenset[tuple[str, str]]
"""Each parameter with each dtype that it takes in some combination."""
_Table = Mapping[str, ParameterDtypes]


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
    """Return that of a kernel or an aclnn function, or None if no release states any dtypes."""
    tables = {
        release: {current_name(chip): _table(found, chip) for chip in stated_chips(found)}
        for release, state in timeline.items()
        if (found := state.definition) and (found.dtypes, found.parameter_dtypes) != (None, None)
    }
    if not any(tables.values()):
        return None
    shown = timeline[version].definition
    ruled_out = {*map(current_name, (shown and shown.unsupported) or ())}
    named = map(current_name, (shown and shown.targets) or ())
    chips = sorted({*named, *ruled_out, *(chip for each in tables.values() for chip in each)})
    chips.sort(key=lambda chip: chip not in tables.get(version, {}))
    line = [each for each in (version, *lineage.ancestors(version)) if each in tables]
    past = {
        chip: {each: tables[each][chip] for each in line if chip in tables[each]} for chip in chips
    }
    groups: dict[object, ParameterGroup] = {}
    for name in dict.fromkeys(p for each in tables.get(version, {}).values() for p in each):
        stated = (t[name] for each in past.values() for t in each.values() if name in t)
        rows = {
            dtype: tuple(
                Cell(False) if chip in ruled_out else _cell(past[chip], version, name, dtype)
                for chip in chips
            )
            for dtype in sorted({d for each in stated for d in (*each.dtypes, *each.unsure)})
        }
        groups.setdefault(tuple(rows.items()), ParameterGroup([], rows)).parameters.append(name)
    return DtypeGrid(chips, list(groups.values()), list(_revisions(lineage, tables)))


def grid_below(top: Step) -> DtypeGrid | None:
    """Return one for any input of an op, from the aclnn functions that it may call."""
    ways = ways_down(top)
    functions = {way.op.path: way.definition for way in ways if way}
    dtypes = {
        dtype
        for found in functions.values()
        for chip in stated_chips(found)
        for each in parameters_on(found, chip)
        if each.parameter in data_parameters(found, chip)
        for dtype in each.dtypes
    }
    named = ((*(f.targets or ()), *(f.unsupported or ())) for f in functions.values())
    chips = sorted({current_name(chip) for each in named for chip in each})
    rows = {d: tuple(Cell(taken(ways, d, chip)) for chip in chips) for d in sorted(dtypes)}
    return DtypeGrid(chips, [ParameterGroup(list(functions), rows)], []) if rows else None


def _table(found: Definition, chip: str) -> _Table:
    """An output that has an input's name is the same tensor."""
    table: dict[str, ParameterDtypes] = {}
    for each in parameters_on(found, chip):
        table.setdefault(each.parameter, each)
    return table


def _cell(releases: Mapping[str, _Table], version: str, parameter: str, dtype: str) -> Cell:
    """`releases` are those on this one's line that state the chip, newest first."""
    known = {
        release: verdict
        for release, table in releases.items()
        if parameter in table and (verdict := table[parameter].takes(dtype)) is not None
    }
    if version not in known:
        return Cell(None)
    since = version
    for release, verdict in known.items():
        if verdict != known[version]:
            return Cell(known[version], since)
        since = release
    return Cell(known[version])


def _only_in(one: _Table, other: _Table) -> Taken:
    """A parameter that came or went is a change of the signature, and is left out."""
    return frozenset(
        (name, dtype)
        for name in one.keys() & other.keys()
        for dtype in one[name].dtypes
        if one[name].checked == other[name].checked and other[name].takes(dtype) is False
    )


def _revisions(
    lineage: Lineage, tables: Mapping[str, Mapping[str, _Table]]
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
                gained, lost = _only_in(new, old), _only_in(old, new)
                if not (gained or lost):
                    continue
                revision = DtypeRevision(release, last, [], None, gained, lost)
            told = revision.after, revision.stated, revision.gained, revision.lost
            alike.setdefault(told, revision).chips.append(chip)
        yield from alike.values()
