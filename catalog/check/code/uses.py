"""Every place where the user's files use a framework."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from catalog.check.code.expressions import Notes
from catalog.check.code.files import (
    Location,
    Passage,
    Unreadable,
    find_files,
    module_parts,
    read_file,
)
from catalog.check.code.references import CALLED, SUPER, Arguments, Mention, Package
from catalog.check.code.resolving import Resolver, Target, Vague
from catalog.check.code.statements import read_module

# MindSpore's primitives return themselves from these, and are often built in one such chain.
_FLUENT = frozenset({"shard", "add_prim_attr", "set_device", "set_stage", "recompute"})


class Reason(StrEnum):
    """Why a use is not checked."""

    GUARDED = "guarded"
    SILENCED = "silenced"
    UNPACKED = "unpacked arguments"
    DYNAMIC = "dynamic name"
    AMBIGUOUS = "name with several meanings"
    PATCHED = "set by the code itself"
    NOT_AN_OP = "not an op"
    UNKNOWN = "unknown to the catalog"
    NO_SIGNATURE = "signature not known well enough"


class Access(NamedTuple):
    """What a use asks of a release."""

    names: tuple[str, ...]
    arguments: Arguments | None = None
    held: int = 0
    """How many of the names an earlier use answers for."""
    on_instance: bool = False
    """It calls an instance of the class that the names lead to."""
    configured: bool = False
    """That instance came back from a method such as `shard`."""
    through_super: bool = False
    guessed: int = 0
    """How many of the names may be another module's, since they came by `import *`."""
    is_import: bool = False

    @property
    def path(self) -> str:
        return ".".join(self.names)


class Use(NamedTuple):
    location: Location
    access: Access
    excuse: Reason | None = None


@dataclass(frozen=True)
class Code:
    files: int
    unreadable: list[Unreadable]
    notes: Notes

    @property
    def packages(self) -> set[str]:
        """The top-level packages that it imports."""
        origins = (each.reference.origin for each in self.notes.mentions)
        return {each.name for each in origins if isinstance(each, Package) and each.name}


def read_code(paths: Iterable[Path]) -> Code:
    notes, unreadable, files = Notes(), [], 0
    for file in find_files(paths):
        contents = list(read_file(file))
        passages = [each for each in contents if isinstance(each, Passage)]
        unreadable += [each for each in contents if isinstance(each, Unreadable)]
        mentions_before = len(notes.mentions)
        try:
            read_module(passages, module_parts(file), notes)
        except RecursionError:
            del notes.mentions[mentions_before:]
            notes.postponed.clear()
            unreadable.append(Unreadable(Location(str(file), None, 1), "it is nested too deeply"))
        else:
            files += bool(passages) or not contents
    return Code(files, unreadable, notes)


def find_uses(code: Code, frameworks: Collection[str]) -> Iterator[Use]:
    """Of the top-level packages in `frameworks`. An ambiguous use has no names."""
    resolver = Resolver(code.notes, frameworks)

    def is_framework(target: Target | None) -> bool:
        return target is not None and CALLED not in target.steps

    guarded = code.notes.flags.judge(lambda each: is_framework(resolver.in_framework(each)))
    assigned = filter(None, map(resolver.in_framework, code.notes.assigned))
    patched = {target.steps for target in assigned}

    def excuse(mention: Mention, target: Target) -> Reason | None:
        if mention.silenced:
            return Reason.SILENCED
        if any(map(guarded, (mention.circumstances, *target.made_under))):
            return Reason.GUARDED
        if any(target.steps[: end + 1] in patched for end in range(len(target.steps))):
            return Reason.PATCHED
        if mention.arguments and 0 < target.replaceable >= len(target.steps) - _built(target):
            return Reason.AMBIGUOUS
        return Reason.DYNAMIC if mention.dynamic else None

    for mention in code.notes.mentions:
        target = resolver.in_framework(mention.reference)
        if target and (access := _access(target, mention)):
            yield Use(mention.location, access, excuse(mention, target))
        elif mention.arguments and resolver.resolve(mention.reference) is Vague.AMBIGUOUS:
            yield Use(mention.location, Access(()), excuse=Reason.AMBIGUOUS)


def _built(target: Target) -> bool:
    return target.steps[-1] == CALLED


def _access(target: Target, mention: Mention) -> Access | None:
    """None for what is not the framework's own to answer for, such as the result of a call."""
    steps = target.steps
    while len(steps) > 3 and steps[-3] == steps[-1] == CALLED and steps[-2] in _FLUENT:
        steps = steps[:-2]
    configured = len(steps) < len(target.steps)
    on_instance = steps[-1] == CALLED
    through_super = steps[-2:-1] == (SUPER,)
    names = steps[:-1] if on_instance else steps
    if through_super:
        names = (*steps[:-2], steps[-1])
    if CALLED in names or SUPER in names:
        return None
    held = min(target.held, len(names) - through_super)
    if held == len(names) and not (mention.arguments or mention.dynamic):
        return None
    return Access(
        names,
        mention.arguments,
        held,
        on_instance,
        configured,
        through_super,
        target.guessed,
        mention.is_import,
    )
