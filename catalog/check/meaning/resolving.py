"""From a term to what it stands for, across the user's files."""

import ast
from collections.abc import Callable, Iterable

from catalog.check.code.codebase import Codebase
from catalog.check.code.terms import (
    NONE,
    Annotated,
    Attribute,
    Binding,
    Body,
    Called,
    Hinted,
    Imported,
    Item,
    Narrowed,
    Operation,
    OwnClass,
    OwnFunction,
    OwnInstance,
    OwnModule,
    ParameterTerm,
    Starred,
    Term,
    Unbound,
    Variable,
)
from catalog.check.meaning.arguments import arguments_of, is_literal, literal_type
from catalog.check.meaning.own_code import Classes, Modules
from catalog.check.meaning.results import SEQUENCES, Results
from catalog.check.meaning.symbols import UNRESOLVED, Meaning, Option, Symbol, only
from catalog.compat.reference import Reference
from catalog.frameworks import MOUNTS
from catalog.runtime.pacing import pace

PROPERTIES = frozenset({"property", "cached_property"})
TRANSPARENT = PROPERTIES | {"staticmethod", "classmethod", "cache", "lru_cache", "no_grad"}
"""Decorators that leave what a function returns."""

_DEEPEST = 100
_LONGEST_PATH = 24
_MOST_OPTIONS = 8
_NUMBERS = ("int", "float", "bool")


class Resolver:
    def __init__(self, codebase: Codebase, results: Results) -> None:
        self.results = results
        self.modules = Modules(codebase, results.packages)
        self.classes = Classes()
        self._meanings: dict[Term, Meaning] = {}
        self._instances: dict[tuple[OwnClass, bool], OwnInstance] = {}
        self._depth = self._assumptions = 0
        own = (each for each in codebase.bodies if isinstance(each, OwnClass))
        self.classes.relate({each: list(map(self._base, each.bases)) for each in own})
        self._meanings.clear()

    def meaning(self, term: Term) -> Meaning:
        found = self._meanings.get(term)
        if found is None:
            if self._depth > _DEEPEST:
                return UNRESOLVED
            pace()
            self._meanings[term] = UNRESOLVED
            self._depth += 1
            found = self._meanings[term] = self._resolve(term)
            self._depth -= 1
        return found

    def is_framework(self, symbol: Symbol) -> bool:
        return isinstance(symbol, Reference) and symbol.names[0] in self.results.packages

    def as_value(self, symbol: Symbol) -> Symbol:
        """An attribute or constant whose class the catalog has is an instance of that."""
        if isinstance(symbol, Reference) and symbol.names[1:] and symbol.owner < len(symbol.names):
            return self.results.of_attribute(symbol.names) or symbol
        return symbol

    def own_member(self, owner: Symbol, name: str) -> Term | None:
        match owner:
            case OwnModule():
                return self.modules.member(owner, name)
            case OwnClass():
                return self.classes.member(owner, name)
            case OwnInstance(own_class, through_super):
                return self.classes.member(own_class, name, inherited=through_super)
        return None

    def step(self, ref: Reference, name: str) -> Reference | None:
        if ref.several or len(ref.names) >= _LONGEST_PATH:
            return None
        onward = ref.then(name)
        mounted = MOUNTS.get(onward.names)
        if mounted and mounted[0] in self.results.packages:
            return onward._replace(names=mounted)
        return (self.results.inherited(onward.names) if ref.is_instance else None) or onward

    def _resolve(self, term: Term) -> Meaning:
        match term:
            case Attribute(owner, name):
                return self._each(owner, lambda symbol: self._attribute(symbol, name))
            case Called(function):
                return self._each(function, lambda symbol: self._result(symbol, term))
            case Variable():
                return self._variable(term)
            case Operation():
                return (Option(self._operation(term)),)
            case Imported(name, root):
                return (Option(self.modules.find(name, root) or Reference((name,))),)
            case OwnInstance(own_class, through_super):
                return (Option(self._instances.setdefault((own_class, through_super), term)),)
            case OwnModule() | OwnClass() | OwnFunction():
                return (Option(term),)
            case ParameterTerm(_, _, annotation) if annotation:
                return self._annotated(annotation)
            case Annotated(value, annotation):
                known = self.meaning(value)
                return known if only(known) else self._annotated(annotation)
            case Narrowed(value, classes, holds):
                before, tested = self.meaning(value), self._instance_of(classes)
                if _same(only(before), tested):
                    return before if holds else UNRESOLVED
                return (Option(tested),) if holds else before
            case Hinted(value):
                return self.meaning(value)
            case Item(iterable):
                return (Option(self._element(iterable)),)
            case Starred():
                return self._starred(term)
        return () if term is NONE else UNRESOLVED

    def _each(self, term: Term, onward: Callable[[Symbol], Meaning]) -> Meaning:
        meaning = self.meaning(term)
        if meaning == UNRESOLVED:
            return UNRESOLVED
        return self._merged(
            Option(result.symbol, (*each.made_at, *result.made_at)[-3:])
            for each in meaning
            for result in onward(each.symbol)
        )

    def _merged(self, options: Iterable[Option]) -> Meaning:
        """A tensor's class is plain only if every way leads to one."""
        found = tuple(dict.fromkeys(each if each.symbol else UNRESOLVED[0] for each in options))
        tensors = [each.symbol for each in found if self._is_tensor(each.symbol)]
        if tensors and len(tensors) == len(found):
            return (Option(self._tensor(*tensors) if tensors[1:] else tensors[0]),)
        if found[_MOST_OPTIONS:]:
            found = tuple(dict.fromkeys(Option(each.symbol) for each in found))
        return UNRESOLVED if tensors or found[_MOST_OPTIONS:] else found

    def _attribute(self, owner: Symbol, name: str) -> Meaning:
        if isinstance(ref := self.as_value(owner), Reference):
            return (Option(self.step(ref, name)),)
        if member := self.own_member(owner, name):
            found = only(meaning := self.meaning(member))
            if isinstance(found, OwnFunction) and found.decorators & PROPERTIES:
                return self._returned(found)
            return meaning
        if isinstance(owner, OwnInstance) and not self.classes.member(owner.of, "__getattr__"):
            base = self.classes.foreign_base(owner.of)
            if base and self.is_framework(base):
                inherited = base.instance()._replace(through_super=owner.through_super)
                return (Option(self.step(inherited, name)),)
        return UNRESOLVED

    def _result(self, callee: Symbol, call: Called) -> Meaning:
        if isinstance(callee, OwnClass):
            return self.meaning(OwnInstance(callee))
        if isinstance(callee, OwnFunction):
            return self._returned(callee)
        if not (isinstance(callee, Reference) and self.is_framework(callee)) or callee.several:
            return UNRESOLVED
        names, results = callee.names, self.results
        if 0 < callee.owner == len(names) - 1 and names[-1] in callee.framework.fluent_methods:
            return (Option(callee._replace(names=names[:-1], configured=True)),)
        if not callee.owner and results.is_class(names):
            tensor = self._plain_tensor(callee)
            exact = tensor.names == callee.framework.tensor or (
                results.builds_itself(names) and not results.is_tensor(names)
            )
            return (Option(tensor.instance(exact=exact)),)
        result = results.of_call(names, callee.owner, arguments_of(call))
        if result and result.names == callee.framework.tensor:
            # Given a subclass, a function returns one.
            compiled = callee.exact or (not callee.owner and len(names) == 2)
            given = (*call.positional, *call.keywords.values())
            exact = compiled and not call.more_positional and all(map(self._is_exact, given))
            exact = exact and not callee.is_instance
            result = result._replace(exact=exact, annotated=callee.annotated)
        return (Option(result),)

    def _is_exact(self, term: Term) -> bool:
        symbol = only(self.meaning(term))
        return is_literal(term) or (
            isinstance(symbol, Reference) and (symbol.exact or not symbol.owner)
        )

    def _returned(self, function: OwnFunction) -> Meaning:
        if not function.decorators <= TRANSPARENT:
            return UNRESOLVED
        if function.annotation:
            return self._annotated(function.annotation)
        return self._bound(function.exits) or UNRESOLVED

    def _variable(self, variable: Variable) -> Meaning:
        if variable.carried and self._assumptions < 2:
            # Suppose that the loop leaves its class as it was, and see whether that holds.
            first = only(self.meaning(variable.bindings[0].term))
            if self._is_tensor(first):
                before, assumed = len(self._meanings), self._tensor(first, None)
                self._meanings[variable] = (Option(assumed),)
                self._assumptions += 1
                holds = self._is_tensor(only(self._bound(variable.bindings)))
                self._assumptions -= 1
                while not holds and len(self._meanings) > before:
                    self._meanings.popitem()
                return (Option(assumed),) if holds else UNRESOLVED
        return self._bound(variable.bindings)

    def _bound(self, bindings: Iterable[Binding]) -> Meaning:
        options = []
        for binding in bindings:
            always = binding.place.outer is None and isinstance(binding.place.body, OwnModule)
            for symbol, made_at in self.meaning(binding.term):
                if isinstance(symbol, Reference):
                    symbol = symbol._replace(held=len(symbol.names))
                keep = not always and not isinstance(symbol, Body)
                options.append(Option(symbol, (*made_at[-2:], binding.place) if keep else made_at))
        return self._merged(options)

    def _operation(self, term: Operation) -> Symbol:
        if term.operator is ast.Subscript:
            owner = self._value(term.operands[0])
            whole = isinstance(index := term.operands[1], Operation) and index.operator is ast.Slice
            if whole and isinstance(owner, Reference) and owner.several:
                return owner
            return self._element(term.operands[0])
        kind = term.operator or ast.AST
        if kind is ast.Not or not issubclass(kind, ast.operator | ast.unaryop | ast.cmpop):
            return None
        values = [self._value(each) for each in term.operands]
        tensors = [each for each in values if self._is_tensor(each)]
        numbers = sum(literal_type(each) in _NUMBERS for each in term.operands)
        if kind in (ast.Is, ast.IsNot, ast.In, ast.NotIn) or not tensors:
            return None
        if len(tensors) + numbers == len(values):
            return self._tensor(*tensors)
        is_arithmetic = not issubclass(kind, ast.cmpop) and self._is_tensor(values[0])
        return self._tensor(values[0], None) if is_arithmetic else None

    def _element(self, container: Term) -> Symbol:
        owner = self._value(container)
        if isinstance(owner, Reference) and owner.several:
            return owner._replace(several=False)
        return self._tensor(owner) if self._is_tensor(owner) else None

    def _value(self, term: Term) -> Symbol:
        return self.as_value(only(self.meaning(term)))

    def _is_tensor(self, symbol: Symbol) -> bool:
        return (
            isinstance(symbol, Reference)
            and symbol.is_instance
            and self.results.is_tensor(symbol.names)
        )

    def _tensor(self, first: Symbol, *others: Symbol) -> Reference:
        assert isinstance(first, Reference)
        exact = all(isinstance(each, Reference) and each.exact for each in (first, *others))
        tensor = Reference(first.framework.tensor, annotated=first.annotated)
        return tensor.instance(exact=exact)

    def _plain_tensor(self, ref: Reference) -> Reference:
        framework = ref.framework
        return Reference(framework.tensor) if framework.tensor_aliases.fullmatch(ref.path) else ref

    def _annotated(self, annotation: Term) -> Meaning:
        symbol = self._instance_of(annotation)
        return (
            Option(symbol._replace(annotated=True) if isinstance(symbol, Reference) else symbol),
        )

    def _instance_of(self, annotation: Term) -> Symbol:
        members: tuple[Term, ...] = ()
        generic = ""
        match annotation:
            case Operation(ast.BitOr, members):
                pass
            case Operation(ast.Subscript, (Attribute(_, generic) | Unbound(generic), index)):
                is_list = isinstance(index, Operation) and index.operator is ast.Tuple
                members = index.operands if isinstance(index, Operation) and is_list else (index,)
            case _:
                symbol = only(self.meaning(annotation))
                if isinstance(symbol, OwnClass):
                    return only(self.meaning(OwnInstance(symbol)))
                if isinstance(symbol, Reference) and not symbol.owner:
                    plain = self._plain_tensor(Reference(symbol.names))
                    return plain.instance() if self.results.is_class(plain.names) else None
        stated = [each for each in members if literal_type(each) not in ("NoneType", "ellipsis")]
        found = only(tuple(Option(self._instance_of(each)) for each in stated))
        if generic.lower() in SEQUENCES and isinstance(found, Reference) and not found.several:
            return found._replace(several=True)
        return found if generic in ("", "Optional", "Union") else None

    def _base(self, term: Term) -> Symbol:
        match term:
            case Unbound(name):
                return Reference((name,))
            case Operation(ast.Subscript, (generic, _)):
                return only(self.meaning(generic))
        return only(self.meaning(term))

    def _starred(self, starred: Starred) -> Meaning:
        modules = [only(self.meaning(each)) for each in starred.modules]
        options = list(self.meaning(starred.earlier)) if starred.earlier else []
        own = [each for each in modules if isinstance(each, OwnModule)]
        offering = [each for each in own if starred.name in each.variables] or [
            each for each in own if each.stars
        ]
        for module in offering:
            options += self.meaning(self.modules.member(module, starred.name))
        for other in (each for each in modules if not isinstance(each, OwnModule)):
            if starred.earlier:
                options = [each._replace(symbol=_replaceable(each.symbol)) for each in options]
            elif isinstance(other, Reference) and (onward := self.step(other, starred.name)):
                options.append(Option(onward._replace(guessed=len(onward.names))))
            else:
                options += UNRESOLVED
        return self._merged(options) or UNRESOLVED


def _replaceable(symbol: Symbol) -> Symbol:
    return (
        symbol._replace(replaceable=len(symbol.names)) if isinstance(symbol, Reference) else symbol
    )


def _same(symbol: Symbol, other: Symbol) -> bool:
    if isinstance(symbol, Reference) and isinstance(other, Reference):
        return symbol.names == other.names and symbol.is_instance
    return symbol is not None and symbol is other
