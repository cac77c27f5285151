"""The dtypes that a kernel or an aclnn function gained and lost, on chips that both state."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from catalog.frameworks.chips import current_name
from catalog.model.changes.difference import (
    BREAKING,
    RISKY,
    ChangeKind,
    Difference,
    DtypeShift,
    Reason,
)
from catalog.model.ops.definition import Definition
from catalog.model.ops.dtypes import Dtypes, ParameterDtypes
from catalog.model.ops.support import parameters_on

Combinations = set[tuple[str, ...]]
_Pair = tuple[ParameterDtypes, ParameterDtypes]


def compare_dtypes(old: Definition, new: Definition) -> Iterator[Difference]:
    before, after = (
        {current_name(chip): table for chip, table in (each.dtypes or {}).items()}
        for each in (old, new)
    )
    for chip in sorted(before.keys() & after.keys()):
        if before[chip] != after[chip]:
            yield from _compare_tables(chip, before[chip], after[chip])
    for chip in sorted(map(current_name, new.parameter_dtypes or ())):
        if not old.dtypes_on(chip):
            yield from _compare_lists(chip, list(_paired(old, new, chip)))


def _paired(old: Definition, new: Definition, chip: str) -> Iterator[_Pair]:
    """Yield an aclnn function's parameters that both sides know from the same kind of source."""
    names = [
        [p.name for signature in each.signatures or () for p in signature.parameters]
        for each in (old, new)
    ]
    renamed = {names[1][now]: names[0][was] for was, now in _shared_columns(*names)}
    before = {each.parameter: each for each in parameters_on(old, chip)}
    for now in parameters_on(new, chip):
        was = before.get(renamed.get(now.parameter, now.parameter))
        if was and was.checked == now.checked:
            yield was, now


def _compare_lists(chip: str, pairs: Sequence[_Pair]) -> Iterator[Difference]:
    lost = [(now, d) for was, now in pairs for d in was.dtypes if now.takes(d) is False]
    gained = [(now, d) for was, now in pairs for d in now.dtypes if was.takes(d) is False]
    if lost:
        # The docs are often corrected about outputs, whose dtypes follow from the inputs.
        proven = any(each.checked or not each.output for each, _ in lost)
        verdict = BREAKING if proven else RISKY._replace(reason=Reason.ONLY_PROSE)
        text, shift = _listed(lost)
        yield Difference(ChangeKind.DTYPES_REMOVED, chip, text, None, verdict, dtypes=shift)
    if gained:
        text, shift = _listed(gained)
        yield Difference(ChangeKind.DTYPES_ADDED, chip, None, text, dtypes=shift)


def _listed(pairs: Sequence[tuple[ParameterDtypes, str]]) -> tuple[str, DtypeShift]:
    """Return `self, out: bfloat16; self: bool`, and the same as a value."""
    wholly = tuple(
        (dtype, tuple(each.parameter for each, own in pairs if own == dtype))
        for dtype in sorted({dtype for _, dtype in pairs})
    )
    text = "; ".join(f"{', '.join(names)}: {dtype}" for dtype, names in wholly)
    return text, DtypeShift(Dtypes((), ()), wholly)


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
