"""Every place where the user's files use a framework."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import (
    Attribute,
    Imported,
    Mention,
    OwnClass,
    OwnInstance,
    OwnModule,
    Place,
    Term,
)
from catalog.check.meaning.arguments import arguments_of
from catalog.check.meaning.overrides import overrides
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.symbols import UNRESOLVED, Meaning, only
from catalog.compat.outcome import SkipReason
from catalog.compat.reference import Reference
from catalog.frameworks import Names


class Interpretation(NamedTuple):
    """One thing that a use may be of."""

    ref: Reference | None
    """None for something that is not a framework's."""
    made_at: tuple[Place, ...] = ()


class Use(NamedTuple):
    mention: Mention
    readings: tuple[Interpretation, ...]
    skip: SkipReason | None = None

    @property
    def ref(self) -> Reference:
        return next(each.ref for each in self.readings if each.ref)


def written_paths(codebase: Codebase) -> Iterator[Names]:
    """Yield the dotted names that begin with an import, which need no resolving."""
    for mention in codebase.mentions:
        term, names = mention.term, list[str]()
        while isinstance(term, Attribute) and len(names) < 8:
            names.append(term.name)
            term = term.owner
        if isinstance(term, Imported):
            yield (term.name, *reversed(names))


def find_uses(codebase: Codebase, resolver: Resolver) -> Iterator[Use]:
    patches = _Patches(codebase, resolver)
    for mention in codebase.mentions:
        # In `x.data.abs()`, `x.data` is a use of its own, since what follows is a tensor's.
        term: Term = mention.term
        for written in range(mention.written, -1, -1):
            meaning, whole = resolver.meaning(term), term is mention.term
            if meaning != UNRESOLVED and (whole or _is_typed(meaning, resolver)):
                use = _use(mention, meaning, written, whole, resolver)
                for each in patches.applied(use) if use else ():
                    yield from _with_bases(each, resolver)
            if written <= 1 or not isinstance(term, Attribute):
                break
            term = term.owner
    for mention, ref in overrides(codebase, resolver):
        skip = SkipReason.SILENCED if mention.silenced else None
        yield Use(mention, (Interpretation(ref),), skip)


def _with_bases(use: Use, resolver: Resolver) -> Iterator[Use]:
    """Yield the use, as several if a dataclass leaves keywords to bases in other projects."""
    if use.readings[1:] or use.skip:
        yield use
        return
    for ref in resolver.results.split_by_base(use.ref):
        yield use._replace(readings=(use.readings[0]._replace(ref=ref),))


def _is_typed(meaning: Meaning, resolver: Resolver) -> bool:
    return any(resolver.as_value(each.symbol) is not each.symbol for each in meaning)


def _use(
    mention: Mention, meaning: Meaning, written: int, whole: bool, resolver: Resolver
) -> Use | None:
    arguments = arguments_of(mention.call) if whole and mention.call else None
    skip = SkipReason.DYNAMIC if whole and mention.dynamic else None
    readings = []
    for symbol, made_at in meaning:
        ref = None
        if (
            arguments
            and isinstance(symbol, OwnClass)
            and (base := resolver.classes.constructor(symbol))
        ):
            symbol = base._replace(held=len(base.names), subclassed=True)
        if isinstance(symbol, Reference) and resolver.is_framework(symbol) and not symbol.several:
            held = max(symbol.held, len(symbol.names) - written)
            held = min(held, symbol.guessed - 1) if symbol.guessed else held
            ref = symbol._replace(arguments=arguments, modules=mention.modules, held=held)
            if arguments and 0 < symbol.replaceable >= len(symbol.names):
                skip = SkipReason.AMBIGUOUS
            if ref.held == len(ref.names) and not (arguments or (skip and not symbol.owner)):
                ref = None
        readings.append(Interpretation(ref, made_at))
    if not any(each.ref for each in readings):
        return None
    return Use(mention, tuple(readings), SkipReason.SILENCED if mention.silenced else skip)


class _Patches:
    """What the code itself adds to a framework, among files that may run together."""

    def __init__(self, codebase: Codebase, resolver: Resolver) -> None:
        self._group = resolver.modules.group
        self._paths: dict[object, set[Names]] = defaultdict(set)
        self._attributes: dict[OwnModule, set[str]] = defaultdict(set)
        self._overrides: dict[object, set[Names]] = defaultdict(set)
        for owner, name, place in codebase.assigned:
            symbol, module = only(resolver.meaning(owner)), place.body.module
            if isinstance(symbol, Reference) and not symbol.owner:
                patched = resolver.step(symbol, name) or symbol
                self._paths[self._group(module)] |= {patched.names, (*symbol.names, name)}
            elif isinstance(symbol, OwnInstance) and (
                base := resolver.classes.foreign_base(symbol.of)
            ):
                self._overrides[self._group(module)].add((*base.names, name))
            else:
                self._attributes[module].add(name)
        for body in codebase.bodies:
            if isinstance(body, OwnClass) and (base := resolver.classes.foreign_base(body)):
                own = {(*base.names, name) for name in body.attributes}
                self._overrides[self._group(body.module)] |= own

    def applied(self, use: Use) -> Iterator[Use]:
        """Yield the use, skipped if it is of a patch, unless it is of the code's own attribute."""
        ref, module = use.ref, use.mention.place.body.module
        group, names = self._group(module), ref.names
        if 0 < ref.owner < len(names) and not ref.through_super:
            member = names[: ref.owner + 1]
            if not ref.exact and member in self._overrides[group]:
                return
            if member[-1] in self._attributes[module]:
                use = use._replace(skip=use.skip or SkipReason.PATCHED)
        patched = self._paths[group]
        if patched and any(names[: end + 1] in patched for end in range(len(names))):
            use = use._replace(skip=use.skip or SkipReason.PATCHED)
        yield use
