"""opcat's own format: any snapshot as JSON, which is also easy to write by hand."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

from catalog.model.ops.definition import CLASS_KINDS, Claim, Definition, Entry, OpKind
from catalog.model.ops.dtypes import Dtypes, dtype_name
from catalog.model.ops.paths import is_module_key, parts
from catalog.model.ops.signature import ParameterKind, Signature, SignatureRole
from catalog.model.releases.coverage import EVERYTHING, Coverage, Fact
from catalog.model.releases.snapshot import Snapshot
from catalog.model.releases.versions import project_name, release_name
from ingest.readers.documents.json_document import (
    JsonValue,
    Pointer,
    looks_like_json,
    parse_json_sequence,
)
from ingest.readers.documents.text import quoted, source_of
from ingest.readers.reader import Document, Reader, Request
from ingest.readers.snapshots.layout import OpLayout, SignatureLayout, SnapshotLayout, recast
from ingest.readers.snapshots.signatures import (
    ImpossibleSignature,
    read_parameters,
    write_parameter,
)

READER_VERSION = 1
_FORMAT_KEY = "opcat_snapshot"
_MAX_PATH_LENGTH = 1000
_L = TypeVar("_L")


def dump_snapshot(snapshot: Snapshot) -> str:
    """One line for each op, in order, so that two dumps can be compared with `diff`."""
    heading = SnapshotLayout(
        opcat_snapshot=1,
        project=snapshot.project,
        release=snapshot.release,
        released_at=snapshot.released_at.isoformat() if snapshot.released_at else None,
        build=snapshot.source.build,
        coverage=dict(sorted(snapshot.coverage.rules.items())),
        unsought=tuple(sorted(snapshot.coverage.unsought)),
        requires=snapshot.requires,
        requires_python=snapshot.requires_python,
        pairings=snapshot.pairings,
        ops={},
    )
    fields = msgspec.to_builtins(heading)
    del fields["ops"]
    ops = msgspec.to_builtins(dict(sorted(_write_ops(snapshot.entries), key=lambda op: op[0])))
    return f'{{\n{_members(fields, "  ")},\n  "ops": {{\n{_members(ops, "    ")}\n  }}\n}}\n'


def _members(members: Mapping[str, Any], indent: str) -> str:
    return ",\n".join(f"{indent}{json.dumps(key)}: {json.dumps(members[key])}" for key in members)


def _write_ops(entries: Mapping[str, Entry]) -> Iterator[tuple[str, OpLayout]]:
    written: dict[str, str] = {}
    # A definition is written at its own path where it can be, so those come first.
    for path in sorted(
        entries, key=lambda path: (entries[path].definition.defined_at != path, path)
    ):
        definition, public = entries[path]
        home = written.setdefault(definition.defined_at, path)
        if home != path and entries[home].definition == definition:
            op = OpLayout(alias_of=home)
        else:
            op = _write_definition(path, definition)
        yield path, op.changed(public=None if public == _public_by_name(path) else public)


def _write_definition(path: str, definition: Definition) -> OpLayout:
    signatures, attributes = definition.signatures, definition.attributes
    return recast(
        definition,
        OpLayout,
        defined_at=None if definition.defined_at == path else definition.defined_at,
        signatures=None if signatures is None else list(map(_write_signature, signatures)),
        attributes=None if attributes is None else dict(sorted(attributes.items())),
        names=dict(sorted(definition.names.items())),
    )


def _write_signature(signature: Signature) -> SignatureLayout:
    parameters = list(map(write_parameter, signature.parameters))
    return recast(signature, SignatureLayout, parameters=parameters)


def _public_by_name(path: str) -> bool:
    return not any(part.startswith("_") for part in parts(path))


def _is_public(path: str, op: OpLayout) -> bool:
    return _public_by_name(path) if op.public is None else op.public


def _recognises(document: Document) -> bool:
    # A file that forgot the version is recognised too, in order to say so.
    return looks_like_json(document) and (
        f'"{_FORMAT_KEY}"' in document.text
        or all(re.search(rf'"{key}"\s*:', document.text) for key in ("ops", "project"))
    )


def _read(document: Document, request: Request) -> list[Snapshot]:
    return [_read_snapshot(root, request) for root in parse_json_sequence(document)]


def _read_snapshot(root: JsonValue, request: Request) -> Snapshot:
    version = root.value.get(_FORMAT_KEY) if isinstance(root.value, dict) else None
    if version is None:
        raise root.refusal((), f'a snapshot is an object with "{_FORMAT_KEY}": 1')
    if isinstance(version, int) and version > 1:
        raise root.refusal((_FORMAT_KEY,), f"version {version} of the format needs a newer opcat")
    layout = _layout(root)
    rules = EVERYTHING.rules if layout.coverage is None else layout.coverage
    coverage = Coverage(rules, _unsought(layout))
    if not layout.ops and coverage.complete:
        raise root.refusal(("ops",), "the snapshot lists no ops, yet is marked as a whole release")
    for key in ("project", "release"):
        if not root.value[key].strip()[-1:].isalnum() or not root.value[key].isprintable():
            raise root.refusal((key,), f"{quoted(root.value[key])} cannot name a {key}")
    return Snapshot(
        project_name(request.project or layout.project),
        release_name(request.release or layout.release),
        source_of(root.document, READER.name, READER_VERSION, build=layout.build),
        _entries(root, layout.ops),
        coverage,
        _released_at(root, layout.released_at),
        layout.requires,
        layout.pairings,
        layout.requires_python,
    )


def _unsought(layout: SnapshotLayout) -> frozenset[Fact]:
    if layout.unsought is not None:
        return frozenset(layout.unsought)
    # An opcat that knew none of these facts printed no `unsought`, and no module as public.
    public = [_is_public(path, op) for path, op in layout.ops.items() if op.kind is OpKind.MODULE]
    return frozenset(Fact if public and not any(public) else ())


def _layout(root: JsonValue) -> SnapshotLayout:
    """msgspec's errors leave out a mapping's keys, so each op is checked by itself."""
    ops = root.value.get("ops")
    if not isinstance(ops, dict):
        raise root.refusal(("ops",), '"ops" must be an object that maps each path to its op')
    layout = _convert(root, (), root.value | {"ops": {}}, SnapshotLayout)
    layout.ops = {path: _convert(root, ("ops", path), op, OpLayout) for path, op in ops.items()}
    return layout


def _convert(root: JsonValue, place: Pointer, value: Any, layout: type[_L]) -> _L:
    try:
        return msgspec.convert(value, layout)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$")
        steps = re.findall(r"\.(\w+)|\[(\d+)\]", where)
        inner = [key or int(index) for key, index in steps]
        inner += re.findall(r"unknown field `(.*)`", cause)
        if cause.startswith("Invalid enum value"):
            cause += f"; use one of {', '.join(_choices(inner))}"
        subject = f"{place[-1] if place else 'the snapshot'}{' at ' if where else ''}"
        raise root.refusal((*place, *inner), f"{subject}{where.strip('.`')}: {cause}") from None


def _choices(place: list[str | int]) -> list[str]:
    if place == ["kind"]:
        return list(OpKind)
    if place == ["claim"]:
        return list(Claim)
    return list(ParameterKind if place[-1:] == ["kind"] else SignatureRole)


def _released_at(root: JsonValue, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        cause = f"released_at is {quoted(text)}, not a day such as 2025-10-31"
        raise root.refusal(("released_at",), cause) from None


def _entries(root: JsonValue, ops: Mapping[str, OpLayout]) -> dict[str, Entry]:
    definitions = {
        path: _definition(root, path, op) for path, op in ops.items() if op.alias_of is None
    }
    entries = {}
    for path, op in ops.items():
        if not (0 < len(path) <= _MAX_PATH_LENGTH and path.isprintable() and path == path.strip()):
            raise root.refusal(("ops", path), f"{quoted(path)} cannot be the path of an op")
        if op.alias_of is not None:
            if op != OpLayout(alias_of=op.alias_of, public=op.public):
                raise root.refusal(("ops", path), f'{path} is an alias: it can only add "public"')
            if op.alias_of not in definitions:
                cause = f"{path} is an alias of {quoted(op.alias_of)}, which is not defined here"
                raise root.refusal(("ops", path), cause)
        definition = definitions[op.alias_of or path]
        if (definition.kind is OpKind.MODULE) != is_module_key(path):
            raise root.refusal(("ops", path), f'{path}: a MODULE, and nothing else, ends in ".*"')
        entries[path] = Entry(definition, _is_public(path, op))
    return entries


def _definition(root: JsonValue, path: str, op: OpLayout) -> Definition:
    if op.kind is None:
        raise root.refusal(("ops", path), f'{path} needs a "kind", or "alias_of"')
    if cause := _inconsistency(op):
        raise root.refusal(("ops", path), f"{path} {cause}")
    written, unknown_roles = op.signatures, op.unknown_roles
    if op.parameters is not None:
        role = SignatureRole.INIT if op.kind in CLASS_KINDS else SignatureRole.CALL
        written = [SignatureLayout(role=role, parameters=op.parameters, returns=op.returns)]
        if role is SignatureRole.INIT:
            unknown_roles = (SignatureRole.CALL,)
    try:
        signatures = None if written is None else tuple(map(_signature, written))
    except ImpossibleSignature as error:
        raise root.refusal(("ops", path), f"{path}: {error}") from None
    return recast(
        op,
        Definition,
        defined_at=op.defined_at or path,
        signatures=signatures,
        unknown_roles=unknown_roles,
        deprecated=True if op.deprecation else op.deprecated,
        targets=_in_order(op.targets),
        unsupported=_in_order(op.unsupported),
        calls=_in_order(op.calls),
        dtypes=op.dtypes and {chip: _normalised(each) for chip, each in op.dtypes.items()},
    )


def _inconsistency(op: OpLayout) -> str | None:
    if op.parameters is not None and op.signatures is not None:
        return 'has both "parameters" and "signatures"'
    if op.parameters is None and op.returns is not None:
        return 'has "returns" without "parameters"'
    if op.deprecation and op.deprecated is False:
        return 'has a "deprecation", but is not "deprecated"'
    for chip, dtypes in (op.dtypes or {}).items():
        if any(len(each) != len(dtypes.parameters) for each in dtypes.combinations):
            return f"has a combination on {quoted(chip)} without one dtype for each parameter"
    return None


def _in_order(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return names and tuple(sorted(set(names)))


def _normalised(dtypes: Dtypes) -> Dtypes:
    combinations = {tuple(map(dtype_name, each)) for each in dtypes.combinations}
    return dtypes.changed(combinations=tuple(sorted(combinations)))


def _signature(layout: SignatureLayout) -> Signature:
    return recast(layout, Signature, parameters=read_parameters(layout.parameters))


READER = Reader("snapshot", _recognises, _read)
