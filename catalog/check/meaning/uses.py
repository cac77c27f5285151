"""Every place where the user's files use a framework."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from catalog.check.code.program import Program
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
from catalog.check.frameworks import Names
from catalog.check.meaning.arguments import Arguments, arguments_of
from catalog.check.meaning.resolving import Resolver
from catalog.check.meaning.things import UNKNOWN, Meaning, Target, only


class SkipReason(Enum):
    """Why a use is not checked."""

    GUARDED = auto()
    NOT_RUN = auto()
    SILENCED = auto()
    UNPACKED = auto()
    DYNAMIC = auto()
    AMBIGUOUS = auto()
    PATCHED = auto()
    NOT_AN_OP = auto()
    UNKNOWN = auto()
    NO_SIGNATURE = auto()


class Access(NamedTuple):
    """What a use asks of a release. The fields that Target has mean the same here."""

    names: Names
    arguments: Arguments | None = None
    held: int = 0
    owner: int = 0
    exact: bool = False
    configured: bool = False
    through_super: bool = False
    guessed: int = 0
    modules: int = 0
    """For an import, how many of the names must be modules."""
    annotated: bool = False

    @property
    def path(self) -> str:
        return ".".join(self.names)

    @property
    def on_instance(self) -> bool:
        """It calls an instance of the class that the names lead to."""
        return self.owner == len(self.names)

    @property
    def may_be_overridden(self) -> bool:
        return bool(self.owner) and not (self.exact or self.through_super)


class Interpretation(NamedTuple):
    """One thing that a use may be of."""

    access: Access | None
    """None for something that is not a framework's."""
    made_at: tuple[Place, ...] = ()


class Use(NamedTuple):
    mention: Mention
    readings: tuple[Interpretation, ...]
    excuse: SkipReason | None = None

    @property
    def access(self) -> Access:
        return next(each.access for each in self.readings if each.access)


def written_paths(program: Program) -> Iterator[Names]:
    """The dotted names that begin with an import, which need no resolving."""
    for mention in program.mentions:
        term, names = mention.term, list[str]()
        while isinstance(term, Attribute) and len(names) < 8:
            names.append(term.name)
            term = term.owner
        if isinstance(term, Imported):
            yield (term.name, *reversed(names))


def find_uses(program: Program, resolver: Resolver) -> Iterator[Use]:
    patches = _Patches(program, resolver)
    for mention in program.mentions:
        # In `x.data.abs()`, `x.data` is a use of its own, since what follows is a tensor's.
        term: Term = mention.term
        for written in range(mention.written, -1, -1):
            meaning, whole = resolver.meaning(term), term is mention.term
            if meaning != UNKNOWN and (whole or _is_typed(meaning, resolver)):
                use = _use(mention, meaning, written, whole, resolver)
                if use:
                    yield from patches.applied(use)
            if written <= 1 or not isinstance(term, Attribute):
                break
            term = term.owner


def _is_typed(meaning: Meaning, resolver: Resolver) -> bool:
    return any(resolver.as_value(each.thing) is not each.thing for each in meaning)


def _use(
    mention: Mention, meaning: Meaning, written: int, whole: bool, resolver: Resolver
) -> Use | None:
    arguments = arguments_of(mention.call) if whole and mention.call else None
    excuse = SkipReason.DYNAMIC if whole and mention.dynamic else None
    readings = []
    for thing, made_at in meaning:
        access = None
        if (
            arguments
            and isinstance(thing, OwnClass)
            and (base := resolver.classes.constructor(thing))
        ):
            thing = base._replace(held=len(base.names))
        if isinstance(thing, Target) and resolver.is_framework(thing) and not thing.several:
            access = _access(thing, arguments, written, mention.modules)
            if arguments and 0 < thing.replaceable >= len(thing.names):
                excuse = SkipReason.AMBIGUOUS
            if access.held == len(access.names) and not (arguments or (excuse and not thing.owner)):
                access = None
        readings.append(Interpretation(access, made_at))
    if not any(each.access for each in readings):
        return None
    return Use(mention, tuple(readings), SkipReason.SILENCED if mention.silenced else excuse)


def _access(target: Target, arguments: Arguments | None, written: int, modules: int) -> Access:
    held = max(target.held, len(target.names) - written)
    return Access(
        target.names,
        arguments,
        min(held, target.guessed - 1) if target.guessed else held,
        target.owner,
        target.exact,
        target.configured,
        target.through_super,
        target.guessed,
        modules,
        target.annotated,
    )


class _Patches:
    """What the code itself adds to a framework, among files that may run together."""

    def __init__(self, program: Program, resolver: Resolver) -> None:
        self._group = resolver.modules.group
        self._paths: dict[object, set[Names]] = defaultdict(set)
        self._attributes: dict[OwnModule, set[str]] = defaultdict(set)
        self._overrides: dict[object, set[Names]] = defaultdict(set)
        for owner, name, place in program.assigned:
            thing, module = only(resolver.meaning(owner)), place.body.module
            if isinstance(thing, Target) and not thing.owner:
                patched = resolver.step(thing, name) or thing
                self._paths[self._group(module)] |= {patched.names, (*thing.names, name)}
            elif isinstance(thing, OwnInstance) and (
                base := resolver.classes.foreign_base(thing.of)
            ):
                self._overrides[self._group(module)].add((*base.names, name))
            else:
                self._attributes[module].add(name)
        for body in program.bodies:
            if isinstance(body, OwnClass) and (base := resolver.classes.foreign_base(body)):
                own = {(*base.names, name) for name in body.attributes}
                self._overrides[self._group(body.module)] |= own

    def applied(self, use: Use) -> Iterator[Use]:
        """The use, excused if it is of a patch; nothing if it is of the code's own attribute."""
        access, module = use.access, use.mention.place.body.module
        group, names = self._group(module), access.names
        if 0 < access.owner < len(names) and not access.through_super:
            member = names[: access.owner + 1]
            if not access.exact and member in self._overrides[group]:
                return
            if member[-1] in self._attributes[module]:
                use = use._replace(excuse=use.excuse or SkipReason.PATCHED)
        patched = self._paths[group]
        if patched and any(names[: end + 1] in patched for end in range(len(names))):
            use = use._replace(excuse=use.excuse or SkipReason.PATCHED)
        yield use
