"""Which overload, and which parameter, of a new definition continues which of the old."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from operator import itemgetter

from catalog.model.ops.signature import Parameter, ParameterKind, Signature
from catalog.model.ops.spelling import covers_type, same_default, same_type


@dataclass(frozen=True)
class Pairing:
    old: Signature
    new: Signature
    successor: dict[Parameter, Parameter]

    @cached_property
    def old_places(self) -> dict[Parameter, int]:
        return _places(self.old)

    @cached_property
    def new_places(self) -> dict[Parameter, int]:
        return _places(self.new)

    @cached_property
    def old_kinds(self) -> Counter[ParameterKind]:
        return Counter(each.kind for each in self.old.parameters)

    @cached_property
    def aliases(self) -> dict[str, Parameter]:
        """The keywords that keep an old parameter's name working, after it was renamed."""
        renamed = {p.name: q.name for p, q in self.successor.items() if p.name != q.name}
        new = self.new.parameters if renamed else ()
        return {p.name: p for p in new if p.alias_of and renamed.get(p.name) == p.alias_of}

    @property
    def removed(self) -> list[Parameter]:
        return [each for each in self.old.parameters if each not in self.successor]

    @property
    def added(self) -> list[Parameter]:
        continued = {*self.successor.values(), *self.aliases.values()}
        return [each for each in self.new.parameters if each not in continued]

    def reordered(self, among: Callable[[Parameter], bool]) -> set[Parameter]:
        """The fewest old parameters whose moving explains the new order. None kept its place."""
        order = [p for p in self.old.parameters if p in self.successor and among(p)]
        order = [p for p in order if among(self.successor[p])]
        new_order = sorted(order, key=lambda p: self.new_places[self.successor[p]])
        if order == new_order:
            return set()
        shifts = {p: (self.old_places[p], self.new_places[self.successor[p]]) for p in order}
        fixed = [was for was, now in shifts.values() if was == now]
        # What passed one that kept its place has moved.
        stable = {p for p, (was, now) in shifts.items() if bisect(fixed, was) == bisect(fixed, now)}
        before, after = ([p for p in each if p in stable] for each in (order, new_order))
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        stayed = {before[block.a + offset] for block in blocks for offset in range(block.size)}
        return {p for p, (was, now) in shifts.items() if was != now and p not in stayed}


def _places(signature: Signature) -> dict[Parameter, int]:
    return {each: index for index, each in reversed(list(enumerate(signature.parameters)))}


def pair_parameters(old: Signature, new: Signature) -> Pairing:
    if [(p.name, p.kind) for p in old.parameters] == [(p.name, p.kind) for p in new.parameters]:
        return Pairing(old, new, dict(zip(old.parameters, new.parameters, strict=True)))
    successor: dict[Parameter, Parameter] = {}
    taken: set[Parameter] = set()

    def match(options: Iterable[tuple[Parameter, Parameter | None]]) -> None:
        for before, after in options:
            if after and before not in successor and after not in taken:
                successor[before] = after
                taken.add(after)

    by_name = {each.name: each for each in new.parameters}
    old_names = {each.name for each in old.parameters}

    def renamed(before: Parameter, after: Parameter) -> bool:
        if before.name in by_name or after.name in old_names:
            return False
        # No caller could write a positional-only name, so only its place identifies it.
        if before.kind is ParameterKind.POSITIONAL_ONLY:
            return after.positional
        same_way = before.kind is after.kind or (before.positional and after.positional)
        alike = same_default(before.default, after.default) and covers_type(after.type, before.type)
        return same_way and alike

    def stated(before: Parameter) -> Parameter | None:
        """Return what the source says that it was renamed to."""
        alias = by_name.get(before.name)
        name = alias and alias.alias_of
        return by_name.get(name) if name and name not in old_names else None

    variadics = {each.kind: each for each in new.parameters if each.variadic}
    match((each, variadics.get(each.kind)) for each in old.parameters)
    match((each, stated(each)) for each in old.parameters)
    match((each, by_name.get(each.name)) for each in old.parameters)
    match(pair for pair in zip(old.parameters, new.parameters, strict=False) if renamed(*pair))
    return Pairing(old, new, successor)


def pair_overloads(
    old: Sequence[Signature], new: Sequence[Signature]
) -> tuple[list[tuple[Signature, Signature]], list[Signature], list[Signature]]:
    """(changed pairs, removed, added). The most alike are paired first, in whatever order."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])], [], []
    removed, added = sorted({*old} - {*new}, key=repr), sorted({*new} - {*old}, key=repr)
    options = [(_likeness(before, after), before, after) for before in removed for after in added]
    pairs = []
    for likeness, before, after in sorted(options, key=itemgetter(0), reverse=True):
        if likeness[0] >= 0.5 and before in removed and after in added:
            pairs.append((before, after))
            removed.remove(before)
            added.remove(after)
    return pairs, removed, added


def _likeness(old: Signature, new: Signature) -> tuple[float, int, bool]:
    """The share of names that both have decides; details break ties."""
    before = {each.name: each for each in old.parameters}
    after = {each.name: each for each in new.parameters}
    shared = before.keys() & after.keys()
    details = sum(
        same_type(before[name].type, after[name].type)
        + (before[name].kind is after[name].kind)
        + same_default(before[name].default, after[name].default)
        for name in shared
    )
    total = len(before) + len(after)
    return 2 * len(shared) / total if total else 1.0, details, old.returns == new.returns
