"""From a reference to the thing in a package that it stands for, across the user's files."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from catalog.check.code.expressions import Notes
from catalog.check.code.references import (
    CALLED,
    Circumstances,
    OwnClass,
    OwnInstance,
    Package,
    Reference,
    Starred,
    Variable,
)
from catalog.check.code.scopes import Scope

_DEEPEST = 60


class Target(NamedTuple):
    """Something in a package, or in one of the user's modules."""

    steps: tuple[str, ...]
    """The package, then attributes, CALLED and SUPER."""
    held: int = 0
    """How many steps an earlier use answers for."""
    made_under: frozenset[Circumstances] = frozenset()
    guessed: int = 0
    """How many steps it takes to reach a name that `import *` may not have supplied."""
    replaceable: int = 0
    """How many steps it takes to reach a name that `import *` may have replaced."""


class Vague(Enum):
    UNKNOWN = auto()
    AMBIGUOUS = auto()
    """Something of a framework's, or something else."""
    NOTHING = auto()


Meaning = Target | OwnClass | OwnInstance | Vague


class Resolver:
    def __init__(self, notes: Notes, frameworks: Collection[str]) -> None:
        self._frameworks = frameworks
        self._modules = {name: found[0] for name, found in notes.modules.items() if not found[1:]}
        self._meanings: dict[Variable, Meaning] = {}
        self._members: dict[tuple[OwnClass, str], Variable] = {}
        self._depth = 0
        self._bases: dict[OwnClass, list[OwnClass]] = defaultdict(list)
        self._subclasses: dict[OwnClass, list[OwnClass]] = defaultdict(list)
        for own_class in notes.classes:
            for base in map(self.resolve, own_class.bases):
                if isinstance(base, OwnClass):
                    self._bases[own_class].append(base)
                    self._subclasses[base].append(own_class)

    def in_framework(self, reference: Reference) -> Target | None:
        meaning = self.resolve(reference)
        return meaning if isinstance(meaning, Target) and self._is_framework(meaning) else None

    def resolve(self, reference: Reference | None) -> Meaning:
        if reference is None or self._depth > _DEEPEST:
            return Vague.UNKNOWN
        self._depth += 1
        meaning = self._origin(reference)
        for index in range(len(reference.steps) + 1):
            if index:
                meaning = self._step(meaning, reference.steps[index - 1])
            if index == reference.held and isinstance(meaning, Target):
                meaning = meaning._replace(held=len(meaning.steps))
        self._depth -= 1
        if isinstance(meaning, Target) and reference.made_under:
            return meaning._replace(made_under=meaning.made_under | reference.made_under)
        return meaning

    def _origin(self, reference: Reference) -> Meaning:
        match reference.origin:
            case Package(name):
                return Target((name,))
            case Variable() as variable:
                return self._variable(variable)
            case Starred() as starred:
                return self._starred(starred)
            case own:
                return own

    def _step(self, meaning: Meaning, step: str) -> Meaning:
        if isinstance(meaning, Vague):
            return meaning
        if isinstance(meaning, OwnInstance) and step != CALLED:
            return self._variable(self._member(meaning.of, step))
        if not isinstance(meaning, Target):
            return Vague.UNKNOWN
        onward = meaning._replace(steps=(*meaning.steps, step))
        module = self._own_module(meaning)
        if module is None or (self._own_module(onward) and step not in module.variables):
            return onward
        found = self._in_module(module, step)
        # `from . import layers` in a package leads back to itself.
        return onward if found is Vague.UNKNOWN and self._own_module(onward) else found

    def _own_module(self, target: Target) -> Scope | None:
        return None if self._is_framework(target) else self._modules.get(".".join(target.steps))

    def _in_module(self, module: Scope, name: str) -> Meaning:
        if name not in module.variables:
            # Noted as a variable, so that modules which import all of each other end.
            starred = Reference(Starred(name, tuple(module.stars)))
            module.variables[name].values.append(starred)
        return self._variable(module.variables[name])

    def _variable(self, variable: Variable) -> Meaning:
        if variable not in self._meanings:
            self._meanings[variable] = Vague.UNKNOWN
            self._meanings[variable] = self._agreed(map(self.resolve, variable.values))
        return self._meanings[variable]

    def _agreed(self, meanings: Iterable[Meaning]) -> Meaning:
        found = [each for each in meanings if each is not Vague.NOTHING]
        targets = [each for each in found if isinstance(each, Target)]
        if len(targets) == len(found) and len({each.steps for each in targets}) == 1:
            return Target(
                targets[0].steps,
                max(each.held for each in targets),
                frozenset().union(*(each.made_under for each in targets)),
                max(each.guessed for each in targets),
                max(each.replaceable for each in targets),
            )
        if len(set(found)) <= 1:
            return found[0] if found else Vague.NOTHING
        ambiguous = Vague.AMBIGUOUS in found or any(map(self._is_framework, targets))
        return Vague.AMBIGUOUS if ambiguous else Vague.UNKNOWN

    def _starred(self, starred: Starred) -> Meaning:
        modules = [self.resolve(each) for each in starred.modules]
        offers = [self._offer(module, starred.name) for module in modules]
        if starred.earlier is None:
            return self._agreed(offers)
        earlier = self.resolve(starred.earlier)
        own = [self._own_module(each) for each in modules if isinstance(each, Target)]
        if any(own):
            return self._agreed([earlier, *offers])
        if isinstance(earlier, Target):
            return earlier._replace(replaceable=len(earlier.steps))
        return earlier

    def _offer(self, module: Meaning, name: str) -> Meaning:
        if not isinstance(module, Target):
            return Vague.UNKNOWN
        if own := self._own_module(module):
            return self._in_module(own, name)
        return module._replace(steps=(*module.steps, name), guessed=len(module.steps) + 1)

    def _member(self, own_class: OwnClass, name: str) -> Variable:
        """All that `self.name` may be, in the class, its subclasses and the bases of either."""
        if (own_class, name) not in self._members:
            family = _reached(_reached([own_class], self._subclasses), self._bases)
            owners = [each.attributes[name] for each in family if name in each.attributes]
            values = [value for variable in owners for value in variable.values]
            self._members[own_class, name] = Variable(values or [None])
        return self._members[own_class, name]

    def _is_framework(self, target: Target) -> bool:
        return target.steps[0] in self._frameworks


def _reached(
    start: Iterable[OwnClass], links: dict[OwnClass, list[OwnClass]]
) -> Iterator[OwnClass]:
    pending = list(start)
    seen = set(pending)
    while pending:
        yield (own_class := pending.pop())
        fresh = [each for each in links.get(own_class, ()) if each not in seen]
        seen.update(fresh)
        pending += fresh
