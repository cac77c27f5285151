"""Finding what differs in where an op runs, and in its attributes, which may be by target."""

from collections.abc import Iterator, Mapping
from typing import Any

from catalog.frameworks.chips import current_name
from catalog.model.changes.difference import (
    BREAKING,
    RISKY,
    SAFE,
    ChangeKind,
    Difference,
    Reason,
    Verdict,
)
from catalog.model.log.encoding import canonical
from catalog.model.ops.definition import Claim, Definition, OpKind
from catalog.model.releases.merging import LISTED_TARGETS


def loss(claim: Claim) -> Verdict:
    """Leaving a list does not prove that something stopped working."""
    return BREAKING if claim is Claim.DEFINED else RISKY


def own_targets(found: Definition) -> set[str] | None:
    if found.targets is None or found.claim is Claim.LISTED:
        return None
    return set(map(current_name, found.targets))


def listed_targets(found: Definition) -> set[str] | None:
    """Those that a list of build settings gives, which is another fact than a definition's."""
    listed = found.targets if found.claim is Claim.LISTED else None
    if listed is None and found.kind is OpKind.KERNEL:
        listed = (found.attributes or {}).get(LISTED_TARGETS)
    return {current_name(str(t)) for t in listed} if isinstance(listed, list | tuple) else None


def compare_targets(old: Definition, new: Definition) -> Iterator[Difference]:
    own = [
        each
        for each in _compare(own_targets(old), own_targets(new), loss(old.claim))
        if old.states_target(each.subject or "") and new.states_target(each.subject or "")
    ]
    own = [each for each in own if not _is_on_the_other_list(each, old, new)]
    own = [_as_only_built(each, old, new) for each in own]
    if old.documented_targets or new.documented_targets:
        prose = RISKY._replace(reason=Reason.ONLY_PROSE)
        own = [
            each._replace(documented=True, verdict=SAFE if each.verdict is SAFE else prose)
            for each in own
        ]
    yield from own
    told = {(each.kind, each.subject) for each in own}
    for each in _compare(listed_targets(old), listed_targets(new), loss(Claim.LISTED)):
        if (each.kind, each.subject) not in told:
            yield each._replace(claim=Claim.LISTED)


def _is_on_the_other_list(found: Difference, old: Definition, new: Definition) -> bool:
    """A kernel has a chip if its definition or its build list names it."""
    lacking = new if found.kind is ChangeKind.TARGET_REMOVED else old
    return found.subject in (listed_targets(lacking) or ())


def _as_only_built(found: Difference, old: Definition, new: Definition) -> Difference:
    """Return a chip that no definition named as one that a list gained or lost."""
    built = {current_name(chip) for each in (old, new) for chip in each.only_built or ()}
    if found.subject not in built:
        return found
    verdict = SAFE if found.verdict is SAFE else loss(Claim.LISTED)
    return found._replace(claim=Claim.LISTED, verdict=verdict)


def _compare(old: set[str] | None, new: set[str] | None, lost: Verdict) -> Iterator[Difference]:
    if old is not None and new is not None:
        for target in sorted(old - new):
            yield Difference(ChangeKind.TARGET_REMOVED, target, verdict=lost)
        for target in sorted(new - old):
            yield Difference(ChangeKind.TARGET_ADDED, target)


def compare_attributes(old: Definition, new: Definition) -> Iterator[Difference]:
    if old.attributes is None or new.attributes is None:
        return
    listed = listed_targets(old), listed_targets(new)
    names = {*old.attributes, *new.attributes}
    if (listed[0] is None) != (listed[1] is None):
        names = old.attributes.keys() & new.attributes.keys()  # Only one side has build settings.
    if listed != (None, None):
        names.discard(LISTED_TARGETS)
    # A value that came or went with its target is part of that target's change.
    one_sided = (listed[0] or own_targets(old) or set()) ^ (listed[1] or own_targets(new) or set())
    for name in sorted(names):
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
        renamed = {current_name(key): each for key, each in value.items()}
        return {key: each for key, each in renamed.items() if key not in targets} or None
    return value


def _only_grew(before: Any, after: Any) -> bool:
    lists = isinstance(before, list) and isinstance(after, list)
    return lists and all(each in after for each in before)


def _text(value: Any) -> str | None:
    return None if value is None else canonical(value)
