"""The user's own modules and classes, and how they are related."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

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
from catalog.runtime.pacing import pace

_WITHOUT_MEMBERS = frozenset({"object", "ABC", "Generic", "Protocol"})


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
    def __init__(self) -> None:
        self._bases: dict[OwnClass, list[OwnClass]] = defaultdict(list)
        self._subclasses: dict[OwnClass, list[OwnClass]] = defaultdict(list)
        self._foreign: dict[OwnClass, list[Reference | None]] = defaultdict(list)
        self._members: dict[tuple[OwnClass, str, bool], Variable | None] = {}

    def relate(self, bases: Mapping[OwnClass, Sequence[Symbol]]) -> None:
        self._members.clear()
        for own_class, symbols in bases.items():
            for base in symbols:
                if isinstance(base, OwnClass):
                    self._bases[own_class].append(base)
                    self._subclasses[base].append(own_class)
                elif not (isinstance(base, Reference) and base.names[-1] in _WITHOUT_MEMBERS):
                    self._foreign[own_class].append(base if isinstance(base, Reference) else None)

    def family(self, own_class: OwnClass) -> Iterator[OwnClass]:
        """The class, its subclasses, and the bases of either."""
        return _reached(_reached([own_class], self._subclasses), self._bases)

    def member(self, own_class: OwnClass, name: str, *, inherited: bool = False) -> Variable | None:
        """All that the user's classes may have as `self.name`, or as `super().name`."""
        key = own_class, name, inherited
        if key not in self._members:
            above = _reached(self._bases.get(own_class, ()), self._bases)
            owners = [
                each
                for each in (above if inherited else self.family(own_class))
                if name in each.attributes
            ]
            found = [
                _on_instance(b, each) for each in owners for b in each.attributes[name].bindings
            ]
            self._members[key] = Variable(found) if found else None
        return self._members[key]

    def foreign_base(self, own_class: OwnClass) -> Reference | None:
        """The class from outside that it derives from, if there is just one."""
        lineage = _reached([own_class], self._bases)
        found = {base and base.names for each in lineage for base in self._foreign.get(each, ())}
        names = found.pop() if len(found) == 1 else None
        return Reference(names) if names else None

    def constructor(self, own_class: OwnClass) -> Reference | None:
        """The class from outside whose constructor it keeps."""
        for each in _reached([own_class], self._bases):
            if each.decorators or each.attributes.keys() & {"__init__", "__new__"}:
                return None
        return self.foreign_base(own_class)


def _on_instance(binding: Binding, owner: OwnClass) -> Binding:
    """A function that is named in a class body would be called with `self`."""
    in_body = owner.defined_at is not None and binding.place.body is owner.defined_at.body
    if in_body and isinstance(binding.term, Attribute | Variable):
        return Binding(Operation(None, (binding.term,)), binding.place)
    return binding


def _reached(
    start: Iterable[OwnClass], links: Mapping[OwnClass, list[OwnClass]]
) -> Iterator[OwnClass]:
    pace()
    pending = list(dict.fromkeys(start))
    seen = set(pending)
    while pending:
        yield (own_class := pending.pop())
        fresh = [each for each in links.get(own_class, ()) if each not in seen]
        seen.update(fresh)
        pending += fresh
