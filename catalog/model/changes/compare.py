"""Finding what differs between two states of one path, in what both of them know."""

from collections.abc import Iterator, Mapping
from typing import Any

from catalog.model.changes.compare_signatures import compare_signatures
from catalog.model.changes.difference import BREAKING, RISKY, SAFE, ChangeKind, Difference, Verdict
from catalog.model.log.encoding import canonical
from catalog.model.ops.definition import CLASS_KINDS, Claim, Definition, OpKind
from catalog.model.ops.paths import short_name
from catalog.model.releases.comparable import comparable
from catalog.model.releases.presence import Presence, State


def compare_states(old: State, new: State) -> list[Difference]:
    old, new = comparable(old, new)
    if old.definition and new.definition:
        return compare_definitions(old.definition, new.definition)
    if new.definition and old.presence is Presence.ABSENT:
        return [Difference(ChangeKind.OP_ADDED)]
    if old.definition and new.presence is Presence.ABSENT:
        return [Difference(ChangeKind.OP_REMOVED, verdict=_loss(old.definition))]
    return []


def compare_definitions(old: Definition, new: Definition) -> list[Difference]:
    if old is new:
        return []
    return [
        *_compare_kinds(old, new),
        *_compare_deprecation(old, new),
        *compare_signatures(old, new),
        *_compare_targets(old, new),
        *_compare_bases(old, new),
        *_compare_attributes(old, new),
    ]


def _loss(definition: Definition) -> Verdict:
    """Leaving a list does not prove that something stopped working."""
    return BREAKING if definition.claim is Claim.DEFINED else RISKY


def _compare_kinds(old: Definition, new: Definition) -> Iterator[Difference]:
    """Only where it is used differently: a function that became an instance is called as before."""
    kinds = {old.kind, new.kind}
    if len(kinds) == 1 or OpKind.NAME in kinds:
        return
    if OpKind.PROPERTY in kinds or old.first_role is not new.first_role:
        verdict = BREAKING if OpKind.PROPERTY in kinds else RISKY
        yield Difference(
            ChangeKind.ATTRIBUTE_CHANGED, "kind", old.kind.value, new.kind.value, verdict
        )


def _compare_deprecation(old: Definition, new: Definition) -> Iterator[Difference]:
    if old.deprecated is False and new.deprecated:
        yield Difference(ChangeKind.OP_DEPRECATED, verdict=RISKY)
    elif old.deprecated and new.deprecated is False:
        yield Difference(ChangeKind.ATTRIBUTE_CHANGED, "deprecated", "true", "false")


def _compare_targets(old: Definition, new: Definition) -> Iterator[Difference]:
    if old.targets is None or new.targets is None:
        return
    for target in sorted({*old.targets} - {*new.targets}):
        yield Difference(ChangeKind.TARGET_REMOVED, target, verdict=_loss(old))
    for target in sorted({*new.targets} - {*old.targets}):
        yield Difference(ChangeKind.TARGET_ADDED, target)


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


def _compare_attributes(old: Definition, new: Definition) -> Iterator[Difference]:
    if old.attributes is None or new.attributes is None:
        return
    # A value that came or went with its target is part of that target's change.
    one_sided = {*(old.targets or ())} ^ {*(new.targets or ())}
    for name in sorted({*old.attributes, *new.attributes}):
        before = _without(old.attributes.get(name), one_sided)
        after = _without(new.attributes.get(name), one_sided)
        if _text(before) != _text(after):
            harmless = new.kind is OpKind.SCHEMA or _only_grew(before, after)
            verdict = SAFE if harmless else RISKY
            yield Difference(
                ChangeKind.ATTRIBUTE_CHANGED, name, _text(before), _text(after), verdict
            )


def _without(value: Any, targets: set[str]) -> Any:
    if isinstance(value, Mapping):
        return {key: each for key, each in value.items() if key not in targets} or None
    return value


def _only_grew(before: Any, after: Any) -> bool:
    lists = isinstance(before, list) and isinstance(after, list)
    return lists and all(each in after for each in before)


def _text(value: Any) -> str | None:
    return None if value is None else canonical(value)
