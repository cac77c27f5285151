"""Answers as the JSON that commands print. Keys are named as in the GraphQL schema."""

import json
from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from catalog.model.changes.change import Change
from catalog.model.log.events import Event
from catalog.model.log.inventory import Project, Release
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import Parameter, Signature
from catalog.model.releases.lifetime import Lifetime
from catalog.model.releases.presence import State
from catalog.model.releases.snapshot import Source
from catalog.query.lifetimes import About, Answer
from catalog.query.stack.support import AS_PRESENCE
from catalog.query.stack.verdicts import DtypeVerdict
from catalog.reports.wording.changes import summary
from catalog.reports.wording.chips.dtypes import verdict_lines
from catalog.reports.wording.lifetimes import sentence
from catalog.reports.wording.reasons import reason

Record = dict[str, Any]


def change_record(change: Change) -> Record:
    found = change.difference
    return {
        "id": change.id,
        "kind": change.kind,
        "severity": change.severity,
        "path": change.path,
        "alsoAt": change.also_at,
        "opKind": change.definition.kind,
        "from": change.from_release,
        "to": change.to_release,
        "role": found.role,
        "fromRole": found.from_role,
        "subject": found.subject,
        "before": found.before,
        "after": found.after,
        "summary": summary(change),
        "brokenCall": change.broken_call,
        "callers": found.verdict.callers,
        "inferred": found.inferred,
        "documented": found.documented,
        "reason": reason(change),
        "replacement": change.replacement,
        "message": found.notice and found.notice.message,
    }


def lifetime_record(lifetime: Lifetime) -> Record:
    return {
        "firstSeenIn": lifetime.first_seen_in,
        "addedIn": lifetime.added_in,
        "lastAbsentIn": lifetime.last_absent_in,
        "removedIn": lifetime.removed_in,
        "spans": [
            {
                "firstSeenIn": span.first_seen_in,
                "lastAbsentIn": span.last_absent_in,
                "removedIn": span.removed_in,
            }
            for span in lifetime.spans
        ],
        "releases": lifetime.releases,
        "unknownIn": lifetime.unknown_in,
        "exact": lifetime.exact,
        "specifier": lifetime.specifier,
    }


def answer_record(answer: Answer) -> Record:
    notice = answer.deprecated.deprecation if answer.deprecated else answer.removal
    return {
        "project": answer.op.project.name,
        "path": answer.op.path,
        "about": answer.about,
        "name": answer.subject or None,
        "target": answer.target,
        **lifetime_record(answer.lifetime),
        "deprecation": _deprecation_record(notice),
        "sentence": sentence(answer),
    }


def verdict_record(verdict: DtypeVerdict) -> Record:
    """Return it with the lifetime of each aclnn function that has taken the dtype."""
    only = verdict.functions[0].answer if len(verdict.functions) == 1 else None
    return {
        **(lifetime_record(only.lifetime) if only and only.op == verdict.op else {}),
        "project": verdict.op.project.name,
        "path": verdict.op.path,
        "about": About.DTYPE,
        "name": verdict.dtype,
        "target": verdict.chip,
        "takes": AS_PRESENCE[verdict.taken],
        "through": [
            {
                **(lifetime_record(answer.lifetime) if answer else {}),
                "project": found.release.project,
                "release": found.release.version,
                "path": found.op.path,
                "takes": AS_PRESENCE[taken],
            }
            for found, taken, answer in verdict.functions
        ],
        "sentence": " ".join(map(str.strip, verdict_lines(verdict))),
    }


def state_record(state: State) -> Record:
    found = state.definition
    if found is None:
        return {"presence": state.presence, "deprecation": _deprecation_record(state.removal)}
    return {
        "presence": state.presence,
        "kind": found.kind,
        "public": state.public,
        "definedAt": found.defined_at,
        "file": found.file,
        "deprecated": found.deprecated,
        "deprecation": _deprecation_record(found.deprecation),
        "claim": found.claim,
        "value": found.value,
        "signatures": found.signatures and [_signature_record(s) for s in found.signatures],
        "unknownRoles": found.unknown_roles,
        "targets": found.targets,
        "unsupported": found.unsupported,
        "attributes": found.attributes,
        "dtypes": found.dtypes and {chip: asdict(each) for chip, each in found.dtypes.items()},
        "parameterDtypes": found.parameter_dtypes
        and {chip: list(map(asdict, each)) for chip, each in found.parameter_dtypes.items()},
        "onlyBuiltFor": found.only_built,
        "calls": found.calls,
    }


def _signature_record(signature: Signature) -> Record:
    return {
        "role": signature.role,
        "text": signature.text,
        "parameters": list(map(_parameter_record, signature.parameters)),
        "returns": signature.returns,
        "inheritedFrom": signature.inherited_from,
        "documented": signature.documented,
    }


def _parameter_record(parameter: Parameter) -> Record:
    return {
        "name": parameter.name,
        "kind": parameter.kind,
        "default": parameter.default,
        "type": parameter.type,
        "mutated": parameter.mutated,
        "deprecation": _deprecation_record(parameter.deprecation),
    }


def _deprecation_record(deprecation: Deprecation | None) -> Record | None:
    return asdict(deprecation) if deprecation else None


def release_record(project: Project, release: Release) -> Record:
    return {
        "project": project.name,
        "version": release.version,
        "releasedAt": release.released_at and release.released_at.isoformat(),
        "previous": project.lineage.previous[release.version],
        "complete": release.complete,
        "unreadParts": sorted(release.unread_parts),
        "readByOlderReader": release.outdated,
        "requires": release.requires,
        "requiresPython": release.requires_python,
        "goesWith": [{"project": p, "version": v} for p, v in release.goes_with.items()],
        "sources": [source_record(snapshot.source) for snapshot in release.snapshots],
    }


def source_record(source: Source) -> Record:
    return {
        "name": source.name,
        "sha256": source.sha256,
        "digestVerified": source.digest_verified,
        "reader": source.reader,
        "readerVersion": source.reader_version,
        "build": source.build,
        "commit": source.commit,
        "part": source.part,
        "warnings": source.warnings,
    }


def event_data_record(event: Event, bodies: Mapping[str, str]) -> Record:
    """As it was hashed. An event about a path gains the definitions that it names."""
    data: Record = json.loads(event.data)
    if event.op is not None:
        data["definitions"] = {digest: json.loads(body) for digest, body in bodies.items()}
    return data
