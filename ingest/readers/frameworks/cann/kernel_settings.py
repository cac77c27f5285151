"""CANN's ascendc_config: which kernels are built for which compute units, and how."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from catalog.model.ops.definition import Claim, Definition, Entry, OpKind
from catalog.model.releases.coverage import Coverage, Fact
from catalog.model.releases.snapshot import Snapshot
from ingest.readers.documents.json_document import JsonValue, looks_like_json, parse_json
from ingest.readers.documents.text import identify, quoted, source_of
from ingest.readers.reader import Document, Reader, Request

READER_VERSION = 1
_ONLY_A_LIST = Coverage({"": True}, frozenset({Fact.KERNELS, Fact.C_APIS, Fact.UNBUILT}))
_NAME = re.compile(r"\w[\w-]*")


class _Setting(NamedTuple):
    default: Any
    expected: str
    is_valid: Callable[[Any], bool]
    last_row_wins: bool = False


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


_SETTINGS = {
    "auto_sync": _Setting(True, "true or false", lambda value: isinstance(value, bool), True),
    "impl_mode": _Setting("high_performance", "text", lambda value: isinstance(value, str)),
    "compile_options": _Setting([], "a list of options", _is_texts),
}


class _Row(NamedTuple):
    name: str
    units: Sequence[str]
    settings: Mapping[str, Mapping[str, Any]]
    """By setting, then by unit."""
    others: Mapping[str, Any]


def _recognises(document: Document) -> bool:
    return looks_like_json(document) and bool(re.search(r'"compute_units"\s*:', document.text))


def compute_units(document: Document) -> dict[str, set[str]]:
    """Return the chips that each kernel is built for."""
    return {name: {u for row in rows for u in row.units} for name, rows in _rows(document).items()}


def _rows(document: Document) -> dict[str, list[_Row]]:
    root = parse_json(document)
    if not isinstance(root.value, list):
        raise root.refusal((), 'expected a list of {"name": ..., "compute_units": [...]}')
    if not root.value:
        raise root.refusal((), "the file lists no kernels")
    rows = defaultdict(list)
    for index in range(len(root.value)):
        row = _row(root, index)
        rows[row.name].append(row)
    return rows


def _read(document: Document, request: Request) -> list[Snapshot]:
    rows = _rows(document)
    entries = {name: Entry(_kernel(name, rows[name])) for name in rows}
    warnings = tuple(
        f"{document.name}: the rows of {name} disagree on {', '.join(disputes)}."
        for name in sorted(rows)
        if (disputes := _disputes(rows[name]))
    )
    source = source_of(document, READER.name, READER_VERSION, warnings)
    return [Snapshot(*identify(document, request, "cann"), source, entries, _ONLY_A_LIST)]


def _row(root: JsonValue, index: int) -> _Row:
    if not isinstance(root.value[index], dict):
        raise root.refusal((index,), "expected an object with a name and compute_units")
    fields = dict(root.value[index])
    name, units = fields.pop("name", None), fields.pop("compute_units", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name := name.strip()):
        raise root.refusal((index, "name"), 'this row needs a "name" of one word')
    if not _is_texts(units) or not all(_NAME.fullmatch(unit.strip()) for unit in units):
        cause = f'{name} needs "compute_units", a list of names such as "ascend910b"'
        raise root.refusal((index, "compute_units"), cause)
    units = [unit.strip() for unit in units]
    settings: dict[str, dict[str, Any]] = {key: {} for key in _SETTINGS}
    for key, setting in _SETTINGS.items():
        given = fields.pop(key, None)
        for unit in units:
            value = given.get(unit) if isinstance(given, dict) else given
            if value is None or value == "":
                value = setting.default
            if not setting.is_valid(value):
                cause = f"{key} of {name} must be {setting.expected}, not {quoted(str(value))}"
                raise root.refusal((index, key, unit), cause)
            settings[key][unit] = value
    return _Row(name, units, settings, fields)


def _kernel(name: str, rows: Sequence[_Row]) -> Definition:
    attributes: dict[str, Any] = {}
    for row in reversed(rows):
        attributes |= row.others
    for key, setting in _SETTINGS.items():
        by_unit: dict[str, Any] = {}
        for row in rows if setting.last_row_wins else reversed(rows):
            by_unit |= row.settings[key]
        attributes[key] = dict(sorted(by_unit.items()))
    targets = tuple(sorted({unit for row in rows for unit in row.units}))
    return Definition(
        OpKind.KERNEL, name, targets=targets, attributes=attributes, claim=Claim.LISTED
    )


def _disputes(rows: Sequence[_Row]) -> list[str]:
    first: dict[str, Any] = {}
    disputed = set()
    for row in rows:
        values = {quoted(key): value for key, value in row.others.items()}
        for key, by_unit in row.settings.items():
            winner = "last" if _SETTINGS[key].last_row_wins else "first"
            values |= {f"{key} for {unit} (the {winner} counts)": by_unit[unit] for unit in by_unit}
        disputed |= {
            what for what in values if first.setdefault(what, values[what]) != values[what]
        }
    return sorted(disputed)


READER = Reader("ascendc", _recognises, _read)
