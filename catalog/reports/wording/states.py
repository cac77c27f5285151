"""An op as it is in one release, as a heading and a table of facts."""

import json
from collections.abc import Iterator

from catalog.model.ops.definition import CLASS_KINDS, Claim, Definition
from catalog.model.ops.deprecation import Deprecation
from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.lifetime import Lifetime
from catalog.model.releases.presence import Presence, State
from catalog.reports.wording.kinds import kind_name
from catalog.reports.wording.lifetimes import brief
from catalog.reports.wording.stacks import lists_in_brief


def presence(state: State) -> str:
    found = state.definition
    if found is None:
        return "absent" if state.presence is Presence.ABSENT else "unknown"
    words = ["public" if state.public else "internal", kind_name(found.kind)]
    if found.claim is not Claim.DEFINED:
        words = [f"{kind_name(found.kind)},", found.claim.lower().replace("_", " ")]
    return " ".join(words) + (", deprecated" if found.deprecated else "")


def facts(path: str, state: State, lifetime: Lifetime | None) -> Iterator[list[str]]:
    if state.removal:
        yield from _notice("raises" if state.removal.refused else "only raises", state.removal)
    if found := state.definition:
        yield from _signatures(found)
        if found.value is not None:
            yield ["value", found.value]
        if found.deprecation:
            yield from _notice("deprecated", found.deprecation)
        parameters = (p for each in found.signatures or () for p in each.parameters)
        for name, notice in {p.name: p.deprecation for p in parameters if p.deprecation}.items():
            yield from _notice(f"{name} is deprecated", notice)
        if found.targets is not None:
            yield ["targets", ", ".join(found.targets) or "none"]
        if found.only_built:
            yield ["built, not defined, for", ", ".join(found.only_built)]
        if found.unsupported:
            yield ["not on", ", ".join(found.unsupported)]
        for chip, table in (found.dtypes or {}).items():
            for row in table.combinations:
                pairs = zip(table.parameters, row, strict=True)
                yield [chip, ", ".join(f"{name}: {dtype}" for name, dtype in pairs)]
        for chip, lists in (found.parameter_dtypes or {}).items():
            yield [chip, lists_in_brief(lists)]
        if found.calls:
            yield ["may call", ", ".join(found.calls)]
        for name, value in (found.attributes or {}).items():
            yield [name, json.dumps(value, ensure_ascii=False)]
        if found.defined_at != path:
            yield ["defined at", found.defined_at]
        if found.file:
            yield ["file", found.file]
    if lifetime:
        yield ["present in", brief(lifetime)]


def _notice(label: str, deprecation: Deprecation) -> Iterator[list[str]]:
    yield [label, " ".join((deprecation.message or "").split())]
    if deprecation.replacement:
        yield ["use instead", " or ".join(deprecation.replacements)]


def _signatures(found: Definition) -> Iterator[list[str]]:
    roles = list(SignatureRole) if found.kind in CLASS_KINDS else [SignatureRole.CALL]
    for role in roles if found.signatures is not None else ():
        overloads = found.overloads(role)
        if overloads is None:
            yield [role.lower(), "unknown"]
        for signature in overloads or ():
            mutated = ", ".join(each.name for each in signature.parameters if each.mutated)
            yield [
                role.lower(),
                signature.written(typed=True) + (mutated and f", writes to {mutated}"),
            ]
