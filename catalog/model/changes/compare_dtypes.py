"""Which combinations of dtypes a kernel gained and lost, on each chip that both sides state."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from catalog.frameworks.chips import current_name
from catalog.model.changes.difference import BREAKING, ChangeKind, Difference, DtypeShift
from catalog.model.ops.definition import Definition
from catalog.model.ops.dtypes import Dtypes

Combinations = set[tuple[str, ...]]


def compare_dtypes(old: Definition, new: Definition) -> Iterator[Difference]:
    before, after = (
        {current_name(chip): table for chip, table in (each.dtypes or {}).items()}
        for each in (old, new)
    )
    for chip in sorted(before.keys() & after.keys()):
        if before[chip] != after[chip]:
            yield from _compare_tables(chip, before[chip], after[chip])


def _compare_tables(chip: str, old: Dtypes, new: Dtypes) -> Iterator[Difference]:
    columns = _shared_columns(old.parameters, new.parameters)
    names = tuple(new.parameters[index] for _, index in columns)
    before = {tuple(row[index] for index, _ in columns) for row in old.combinations}
    after = {tuple(row[index] for _, index in columns) for row in new.combinations}
    if not (columns and before and after):
        return
    if before - after:
        lost = _shift(names, before, after)
        yield Difference(ChangeKind.DTYPES_REMOVED, chip, _text(lost), None, BREAKING, dtypes=lost)
    if after - before:
        gained = _shift(names, after, before)
        yield Difference(ChangeKind.DTYPES_ADDED, chip, None, _text(gained), dtypes=gained)


def _shared_columns(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """By name, else by place where one name gave way to another."""
    before, after = _numbered(old), _numbered(new)
    columns = []
    for index, name in enumerate(before):
        if name in after:
            columns.append((index, after.index(name)))
        elif len(before) == len(after) and after[index] not in before:
            columns.append((index, index))
    return columns


def _numbered(names: Sequence[str]) -> list[tuple[str, int]]:
    """An output that is written in place has the name of its input."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        numbered.append((name, seen[name]))
        seen[name] += 1
    return numbered


def _shift(names: tuple[str, ...], ours: Combinations, theirs: Combinations) -> DtypeShift:
    wholly: dict[str, dict[str, None]] = defaultdict(dict)
    for index, name in enumerate(names):
        for dtype in {row[index] for row in ours} - {row[index] for row in theirs}:
            wholly[dtype][name] = None
    return DtypeShift(
        Dtypes(names, tuple(sorted(ours - theirs))),
        tuple((dtype, tuple(wholly[dtype])) for dtype in sorted(wholly)),
    )


def _text(shift: DtypeShift) -> str:
    """`x, y: float16, float16; int8, float32`."""
    rows = "; ".join(", ".join(row) for row in shift.table.combinations)
    return f"{', '.join(shift.table.parameters)}: {rows}"
