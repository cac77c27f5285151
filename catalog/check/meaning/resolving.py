"""From a term to what it stands for, across the user's files."""

import ast
from collections.abc import Callable, Iterable

from catalog.check import frameworks
from catalog.check.code.program import Program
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
from catalog.check.meaning.things import UNKNOWN, Meaning, Option, Target, Thing, only
from catalog.runtime.pacing import pace

PROPERTIES = frozenset({"property", "cached_property"})
TRANSPARENT = PROPERTIES | {"staticmethod", "classmethod", "cache", "lru_cache", "no_grad"}
"""Decorators that leave what a function returns."""

_DEEPEST = 100
_LONGEST_PATH = 24
_MOST_OPTIONS = 8
_NUMBERS = ("int", "float", "bool")


class Resolver:
    def __init__(self, program: Program, results: Results) -> None:
        self.results = results
        self.modules = Modules(program, results.packages)
        self.classes = Classes()
        self._meanings: dict[Term, Meaning] = {}
        self._instances: dict[tuple[OwnClass, bool], OwnInstance] = {}
        self._depth = self._assumptions = 0
        own = (each for each in program.bodies if isinstance(each, OwnClass))
        self.classes.relate({each: list(map(self._base, each.bases)) for each in own})
        self._meanings.clear()

    def meaning(self, term: Term) -> Meaning:
        found = self._meanings.get(term)
        if found is None:
            if self._depth > _DEEPEST:
                return UNKNOWN
            pace()
            self._meanings[term] = UNKNOWN
            self._depth += 1
            found = self._meanings[term] = self._resolve(term)
            self._depth -= 1
        return found

    def is_framework(self, thing: Thing) -> bool:
        return isinstance(thing, Target) and thing.names[0] in self.results.packages

    def as_value(self, thing: Thing) -> Thing:
        """An attribute or constant whose class the catalog has is an instance of that."""
        if isinstance(thing, Target) and thing.names[1:] and thing.owner < len(thing.names):
            return self.results.of_attribute(thing.names) or thing
        return thing

    def own_member(self, owner: Thing, name: str) -> Term | None:
        match owner:
            case OwnModule():
                return self.modules.member(owner, name)
            case OwnClass():
                return self.classes.member(owner, name)
            case OwnInstance(own_class, through_super):
                return self.classes.member(own_class, name, inherited=through_super)
        return None

    def step(self, target: Target, name: str) -> Target | None:
        if target.several or len(target.names) >= _LONGEST_PATH:
            return None
        onward = target.then(name)
        mounted = frameworks.MOUNTS.get(onward.names)
        if mounted and mounted[0] in self.results.packages:
            return onward._replace(names=mounted)
        return onward

    def _resolve(self, term: Term) -> Meaning:
        match term:
            case Attribute(owner, name):
                return self._each(owner, lambda thing: self._attribute(thing, name))
            case Called(function):
                return self._each(function, lambda thing: self._result(thing, term))
            case Variable():
                return self._variable(term)
            case Operation():
                return (Option(self._operation(term)),)
            case Imported(name, root):
                return (Option(self.modules.find(name, root) or Target((name,))),)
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
                    return before if holds else UNKNOWN
                return (Option(tested),) if holds else before
            case Hinted(value):
                return self.meaning(value)
            case Item(iterable):
                return (Option(self._element(iterable)),)
            case Starred():
                return self._starred(term)
        return () if term is NONE else UNKNOWN

    def _each(self, term: Term, onward: Callable[[Thing], Meaning]) -> Meaning:
        meaning = self.meaning(term)
        if meaning == UNKNOWN:
            return UNKNOWN
        return self._merged(
            Option(result.thing, (*each.made_at, *result.made_at)[-3:])
            for each in meaning
            for result in onward(each.thing)
        )

    def _merged(self, options: Iterable[Option]) -> Meaning:
        """A tensor's class is plain only if every way leads to one."""
        found = tuple(dict.fromkeys(each if each.thing else UNKNOWN[0] for each in options))
        tensors = [each.thing for each in found if self._is_tensor(each.thing)]
        if tensors and len(tensors) == len(found):
            return (Option(self._tensor(*tensors) if tensors[1:] else tensors[0]),)
        if found[_MOST_OPTIONS:]:
            found = tuple(dict.fromkeys(Option(each.thing) for each in found))
        return UNKNOWN if tensors or found[_MOST_OPTIONS:] else found

    def _attribute(self, owner: Thing, name: str) -> Meaning:
        if isinstance(target := self.as_value(owner), Target):
            return (Option(self.step(target, name)),)
        if member := self.own_member(owner, name):
            found = only(meaning := self.meaning(member))
            if isinstance(found, OwnFunction) and found.decorators & PROPERTIES:
                return self._returned(found)
            return meaning
        if isinstance(owner, OwnInstance) and not self.classes.member(owner.of, "__getattr__"):
            base = self.classes.foreign_base(owner.of)
            if base and self.is_framework(base):
                inherited = base.instance()._replace(through_super=owner.through_super)
                return (Option(inherited.then(name)),)
        return UNKNOWN

    def _result(self, callee: Thing, call: Called) -> Meaning:
        if isinstance(callee, OwnClass):
            return self.meaning(OwnInstance(callee))
        if isinstance(callee, OwnFunction):
            return self._returned(callee)
        if not (isinstance(callee, Target) and self.is_framework(callee)) or callee.several:
            return UNKNOWN
        names, results = callee.names, self.results
        if 0 < callee.owner == len(names) - 1 and names[-1] in frameworks.FLUENT:
            return (Option(callee._replace(names=names[:-1], configured=True)),)
        if not callee.owner and results.is_class(names):
            tensor = self._plain_tensor(callee)
            exact = tensor.names == frameworks.TENSORS.get(names[0]) or (
                results.builds_itself(names) and not results.is_tensor(names)
            )
            return (Option(tensor.instance(exact=exact)),)
        result = results.of_call(names, callee.owner, arguments_of(call))
        if result and result.names == frameworks.TENSORS.get(names[0]):
            # Given a subclass, a function returns one.
            compiled = callee.exact or (not callee.owner and len(names) == 2)
            given = (*call.positional, *call.keywords.values())
            exact = compiled and not call.more_positional and all(map(self._is_exact, given))
            exact = exact and not callee.is_instance
            result = result._replace(exact=exact, annotated=callee.annotated)
        return (Option(result),)

    def _is_exact(self, term: Term) -> bool:
        thing = only(self.meaning(term))
        return is_literal(term) or (isinstance(thing, Target) and (thing.exact or not thing.owner))

    def _returned(self, function: OwnFunction) -> Meaning:
        if not function.decorators <= TRANSPARENT:
            return UNKNOWN
        if function.annotation:
            return self._annotated(function.annotation)
        return self._bound(function.exits) or UNKNOWN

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
                return (Option(assumed),) if holds else UNKNOWN
        return self._bound(variable.bindings)

    def _bound(self, bindings: Iterable[Binding]) -> Meaning:
        options = []
        for binding in bindings:
            always = binding.place.outer is None and isinstance(binding.place.body, OwnModule)
            for thing, made_at in self.meaning(binding.term):
                if isinstance(thing, Target):
                    thing = thing._replace(held=len(thing.names))
                keep = not always and not isinstance(thing, Body)
                options.append(Option(thing, (*made_at[-2:], binding.place) if keep else made_at))
        return self._merged(options)

    def _operation(self, term: Operation) -> Thing:
        if term.operator is ast.Subscript:
            owner = self._value(term.operands[0])
            whole = isinstance(index := term.operands[1], Operation) and index.operator is ast.Slice
            if whole and isinstance(owner, Target) and owner.several:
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

    def _element(self, container: Term) -> Thing:
        owner = self._value(container)
        if isinstance(owner, Target) and owner.several:
            return owner._replace(several=False)
        return self._tensor(owner) if self._is_tensor(owner) else None

    def _value(self, term: Term) -> Thing:
        return self.as_value(only(self.meaning(term)))

    def _is_tensor(self, thing: Thing) -> bool:
        return (
            isinstance(thing, Target) and thing.is_instance and self.results.is_tensor(thing.names)
        )

    def _tensor(self, first: Thing, *others: Thing) -> Target:
        assert isinstance(first, Target)
        exact = all(isinstance(each, Target) and each.exact for each in (first, *others))
        tensor = Target(frameworks.TENSORS[first.names[0]], annotated=first.annotated)
        return tensor.instance(exact=exact)

    def _plain_tensor(self, target: Target) -> Target:
        is_alias = frameworks.TENSOR_ALIAS.fullmatch(target.path)
        return Target(frameworks.TENSORS[target.names[0]]) if is_alias else target

    def _annotated(self, annotation: Term) -> Meaning:
        thing = self._instance_of(annotation)
        return (Option(thing._replace(annotated=True) if isinstance(thing, Target) else thing),)

    def _instance_of(self, annotation: Term) -> Thing:
        members: tuple[Term, ...] = ()
        generic = ""
        match annotation:
            case Operation(ast.BitOr, members):
                pass
            case Operation(ast.Subscript, (Attribute(_, generic) | Unbound(generic), index)):
                is_list = isinstance(index, Operation) and index.operator is ast.Tuple
                members = index.operands if isinstance(index, Operation) and is_list else (index,)
            case _:
                thing = only(self.meaning(annotation))
                if isinstance(thing, OwnClass):
                    return only(self.meaning(OwnInstance(thing)))
                if isinstance(thing, Target) and not thing.owner:
                    plain = self._plain_tensor(Target(thing.names))
                    return plain.instance() if self.results.is_class(plain.names) else None
        stated = [each for each in members if literal_type(each) not in ("NoneType", "ellipsis")]
        found = only(tuple(Option(self._instance_of(each)) for each in stated))
        if generic.lower() in SEQUENCES and isinstance(found, Target) and not found.several:
            return found._replace(several=True)
        return found if generic in ("", "Optional", "Union") else None

    def _base(self, term: Term) -> Thing:
        match term:
            case Unbound(name):
                return Target((name,))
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
                options = [each._replace(thing=_replaceable(each.thing)) for each in options]
            elif isinstance(other, Target) and (onward := self.step(other, starred.name)):
                options.append(Option(onward._replace(guessed=len(onward.names))))
            else:
                options += UNKNOWN
        return self._merged(options) or UNKNOWN


def _replaceable(thing: Thing) -> Thing:
    return thing._replace(replaceable=len(thing.names)) if isinstance(thing, Target) else thing


def _same(thing: Thing, other: Thing) -> bool:
    if isinstance(thing, Target) and isinstance(other, Target):
        return thing.names == other.names and thing.is_instance
    return thing is not None and thing is other
