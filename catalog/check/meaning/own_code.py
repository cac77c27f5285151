"""The user's own modules and classes, and how they are related."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TypeVar

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import (
    OPAQUE,
    Attribute,
    Binding,
    Operation,
    OwnClass,
    OwnModule,
    Starred,
    Term,
    Variable,
)
from catalog.check.meaning.symbols import Symbol
from catalog.compat.reference import Reference
from catalog.frameworks import Names

_WITHOUT_MEMBERS = frozenset({"object", "ABC", "Generic", "Protocol"})
_MOST_OWNERS = 64
"""An attribute that more related classes set could be anything."""
_Set = TypeVar("_Set", int, frozenset[Names | None])


class Modules:
    def __init__(self, codebase: Codebase, frameworks: Iterable[str]) -> None:
        self._by_name: dict[str, dict[str, OwnModule]] = defaultdict(dict)
        own = [each for each in codebase.modules if each.name.partition(".")[0] not in frameworks]
        for module in own:
            self._by_name[module.name].setdefault(module.root, module)
        for module in own:
            name = module.name
            while name := name.rpartition(".")[0]:
                self._by_name[name].setdefault(module.root, OwnModule(name, root=module.root))
        self._starred: dict[tuple[OwnModule, str], Term] = {}
        self._groups: dict[tuple[str, str], tuple[str, str]] = {}
        for dotted, place in codebase.imports:
            importer = place.body.module
            if other := self.find(dotted.partition(".")[0], importer.root):
                first, second = self.group(importer), self.group(other)
                self._groups |= {} if first == second else {first: second}

    def find(self, name: str, root: str) -> OwnModule | None:
        """Of namesakes, the one beside the importing file."""
        found = self._by_name.get(name, {})
        return found.get(root) or (next(iter(found.values())) if len(found) == 1 else None)

    def submodule(self, module: OwnModule, name: str) -> OwnModule | None:
        return self._by_name.get(f"{module.name}.{name}", {}).get(module.root)

    def member(self, module: OwnModule, name: str) -> Term:
        variable, submodule = module.variables.get(name), self.submodule(module, name)
        if variable and variable.bindings:
            # `from . import layers` in a package leads back to itself.
            own = [each for each in variable.bindings if not _is_submodule(each.term, name, module)]
            if own or not submodule:
                return variable
        if submodule or not module.stars:
            return submodule or OPAQUE
        # One term for each name, so that modules which import all of each other end.
        return self._starred.setdefault((module, name), Starred(name, tuple(module.stars)))

    def group(self, module: OwnModule) -> tuple[str, str]:
        """The same for files that may run in one process, since imports connect them."""
        key = module.root, module.name.partition(".")[0]
        while key in self._groups:
            key = self._groups[key]
        return key


def _is_submodule(term: Term, name: str, package: OwnModule) -> bool:
    if not (isinstance(term, Attribute) and term.name == name):
        return False
    return getattr(term.owner, "name", None) == package.name.rpartition(".")[2]


class Classes:
    """Sets of classes are bit masks, so that a long chain of subclasses takes linear time."""

    def __init__(self) -> None:
        self.relate({})

    def relate(self, bases: Mapping[OwnClass, Sequence[Symbol]]) -> None:
        self._classes = list(bases)
        self._members: dict[tuple[int, str], Variable | None] = {}
        self._defining: dict[str, int] = defaultdict(int)
        """By an attribute's name, the classes that set it."""
        own = {each: [b for b in bases[each] if isinstance(b, OwnClass)] for each in bases}
        subclasses: dict[OwnClass, list[OwnClass]] = {each: [] for each in bases}
        bits = {each: 1 << index for index, each in enumerate(bases)}
        self._decorated = sum(bits[each] for each in bases if each.decorators)
        for each in bases:
            for name in each.attributes:
                self._defining[name] |= bits[each]
            for base in own[each]:
                subclasses[base].append(each)
        self._bases = own
        self._lineage = _united(bits, own)
        self._family = _united(self._lineage, subclasses)
        """The class, its subclasses, and the bases of either."""
        self._foreign = _united({each: _foreign_names(bases[each]) for each in bases}, own)

    def member(self, own_class: OwnClass, name: str, *, inherited: bool = False) -> Variable | None:
        """Return all that the user's classes may have as `self.name`, or as `super().name`."""
        if own_class not in self._bases:  # The bases are still being worked out.
            return None if inherited else own_class.attributes.get(name)
        above = (self._lineage[each] for each in self._bases[own_class])
        related = reduce(or_, above, 0) if inherited else self._family[own_class]
        key = related & self._defining.get(name, 0), name
        if key not in self._members:
            self._members[key] = self._bindings(*key)
        return self._members[key]

    def foreign_base(self, own_class: OwnClass) -> Reference | None:
        """Return the class from outside that it derives from, if there is just one."""
        found = self._foreign.get(own_class, ())
        names = next(iter(found)) if len(found) == 1 else None
        return Reference(names) if names else None

    def constructor(self, own_class: OwnClass) -> Reference | None:
        """Return the class from outside whose constructor it keeps."""
        changing = self._decorated | self._defining["__init__"] | self._defining["__new__"]
        return None if self._lineage.get(own_class, 0) & changing else self.foreign_base(own_class)

    def _bindings(self, owners: int, name: str) -> Variable | None:
        found: list[Binding] = []
        is_crowded = owners.bit_count() > _MOST_OWNERS
        while owners:
            owner = self._classes[(lowest := owners & -owners).bit_length() - 1]
            found += (_on_instance(each, owner) for each in owner.attributes[name].bindings)
            if is_crowded and found:
                return Variable([Binding(OPAQUE, found[0].place)])
            owners ^= lowest
        return Variable(found) if found else None


def _foreign_names(bases: Iterable[Symbol]) -> frozenset[Names | None]:
    """Return the path of each base from outside, or None for one that is not known."""
    paths = (
        b.names if isinstance(b, Reference) else None for b in bases if not isinstance(b, OwnClass)
    )
    return frozenset(each for each in paths if not (each and each[-1] in _WITHOUT_MEMBERS))


def _on_instance(binding: Binding, owner: OwnClass) -> Binding:
    """A function that is named in a class body would be called with `self`."""
    in_body = owner.defined_at is not None and binding.place.body is owner.defined_at.body
    if in_body and isinstance(binding.term, Attribute | Variable):
        return Binding(Operation(None, (binding.term,)), binding.place)
    return binding


def _united(
    values: Mapping[OwnClass, _Set], links: Mapping[OwnClass, list[OwnClass]]
) -> dict[OwnClass, _Set]:
    """Return for each class the union of its value and those of all that its links lead to."""
    united, entered = dict(values), set[OwnClass]()
    pending: list[tuple[OwnClass, bool]] = [(each, False) for each in values]
    while pending:
        current, is_leaving = pending.pop()
        if is_leaving:
            for each in links[current]:
                united[current] |= united[each]
        elif current not in entered:
            entered.add(current)
            pending.append((current, True))
            pending += ((each, False) for each in links[current])
    return united
