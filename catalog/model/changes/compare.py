"""Finding what differs between two states of one path, in what both of them know."""

from collections.abc import Iterator

from catalog.model.changes.compare_dtypes import compare_dtypes
from catalog.model.changes.compare_signatures import compare_signatures
from catalog.model.changes.compare_targets import compare_attributes, compare_targets, loss
from catalog.model.changes.difference import (
    BREAKING,
    MUST_OVERRIDE,
    RISKY,
    SAFE,
    ChangeKind,
    Difference,
    Reason,
)
from catalog.model.changes.rules.constants import value_changed
from catalog.model.ops.definition import CLASS_KINDS, Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.releases.comparable import comparable
from catalog.model.releases.presence import Presence, State

_ADDED = Difference(ChangeKind.OP_ADDED)
_ONLY_RAISES = BREAKING._replace(reason=Reason.ONLY_RAISES)


def compare_states(old: State, new: State) -> list[Difference]:
    old, new = comparable(old, new)
    if old.definition and new.definition:
        return compare_definitions(old.definition, new.definition)
    if new.definition and old.presence is Presence.ABSENT:
        return [_ADDED]
    if old.definition and new.presence is Presence.ABSENT:
        verdict = _ONLY_RAISES if new.removal else loss(old.definition.claim)
        # The notice that came before a removal often names the way out.
        notice = new.removal or old.definition.deprecation
        return [Difference(ChangeKind.OP_REMOVED, verdict=verdict, notice=notice)]
    return []


def compare_definitions(old: Definition, new: Definition) -> list[Difference]:
    if old is new:
        return []
    found: list[Difference] = []
    if old.kind is not new.kind:
        found += _compare_kinds(old, new)
    if old.deprecated != new.deprecated:
        found += _compare_deprecation(old, new)
    if old.abstract != new.abstract:
        was, now = (str(each.abstract).lower() for each in (old, new))
        verdict = MUST_OVERRIDE if new.abstract else SAFE
        found.append(Difference(ChangeKind.ATTRIBUTE_CHANGED, "abstract", was, now, verdict))
    if value_changed(old, new):
        found.append(Difference(ChangeKind.ATTRIBUTE_CHANGED, "value", old.value, new.value, RISKY))
    if old.signatures != new.signatures:
        found += compare_signatures(old, new)
    if old.targets or new.targets or old.attributes or new.attributes:
        found += compare_targets(old, new)
    if old.dtypes != new.dtypes or old.parameter_dtypes != new.parameter_dtypes:
        found += compare_dtypes(old, new)
    if old.bases != new.bases:
        found += _compare_bases(old, new)
    if old.attributes or new.attributes:
        found += compare_attributes(old, new)
    return found


def _compare_kinds(old: Definition, new: Definition) -> Iterator[Difference]:
    """Only where it is used differently: a function that became an instance is called as before."""
    kinds = {old.kind, new.kind}
    if OpKind.NAME in kinds or kinds == {OpKind.CONSTANT, OpKind.PROPERTY}:
        return
    if OpKind.CONSTANT in kinds:
        # A variable whose value is not known may hold a function or a class.
        if old.value is None and new.value is None:
            return
        verdict = BREAKING if new.value is not None else RISKY
    elif OpKind.PROPERTY in kinds:
        verdict = BREAKING
    elif OpKind.MODULE in kinds or old.first_role is not new.first_role:
        verdict = RISKY
    else:
        return
    yield Difference(ChangeKind.ATTRIBUTE_CHANGED, "kind", old.kind.value, new.kind.value, verdict)


def _compare_deprecation(old: Definition, new: Definition) -> Iterator[Difference]:
    if old.deprecated is False and new.deprecated:
        yield Difference(ChangeKind.OP_DEPRECATED, verdict=RISKY, notice=new.deprecation)
    elif old.deprecated and new.deprecated is False:
        yield Difference(ChangeKind.ATTRIBUTE_CHANGED, "deprecated", "true", "false")


def _compare_bases(old: Definition, new: Definition) -> Iterator[Difference]:
    """A lost base takes its methods with it. Names decide, since a base may only have moved."""
    if old.bases is None or new.bases is None or new.kind not in CLASS_KINDS:
        return
    before, after = [*map(short_name, old.bases)], [*map(short_name, new.bases)]
    kept = {*after, *map(short_name, new.mro), short_name(new.defined_at), "object"}
    if not kept.issuperset(before):
        yield Difference(
            ChangeKind.ATTRIBUTE_CHANGED,
            "bases",
            ", ".join(before),
            ", ".join(after) or "object",
            RISKY,
        )
