"""The value of a term on one release, as far as it can be worked out without running anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from catalog.check.code.codebase import Codebase
from catalog.check.code.idioms import names_a_guard, names_a_version
from catalog.check.code.terms import (
    Annotated,
    Attempt,
    Attribute,
    Binding,
    Body,
    Branch,
    Called,
    Comprehension,
    Constant,
    Either,
    Handled,
    Hinted,
    Imported,
    Item,
    Loop,
    Narrowed,
    Operation,
    OwnClass,
    OwnFunction,
    OwnInstance,
    OwnModule,
    ParameterTerm,
    Place,
    Returns,
    Starred,
    Step,
    Term,
    Unbound,
    Variable,
)
from catalog.check.guards import attempts, library, operations
from catalog.check.guards.probes import Probes
from catalog.check.guards.values import (
    COLLECTIONS,
    FALSE,
    TRUE,
    UNKNOWN,
    UNKNOWN_GUARD,
    GuardValue,
    agreed,
    all_of,
    bounded,
    negated,
    unknown,
)
from catalog.check.meaning.resolving import PROPERTIES, TRANSPARENT, Resolver
from catalog.check.meaning.symbols import only
from catalog.compat.reference import Reference
from catalog.runtime.pacing import pace

_DEEPEST = 60
_LONGEST_HELPER = 50
"""In lines. A longer function is not followed with its arguments."""
_MOST_STEPS = 2000
"""For one call of a helper, with all that it calls."""
_MOST_SOURCES = 8
"""Of the calls that pass a parameter, or the statements that set an attribute."""

Passing = tuple[GuardValue, Place | None]
"""Whether a place is reached from the start of its body, and the last guard on the way."""


@dataclass
class Frame:
    """One call of a helper, or one turn of a loop. The outermost holds what needs neither."""

    bound: dict[Term, GuardValue] = field(default_factory=dict)
    values: dict[Term, GuardValue] = field(default_factory=dict)
    passings: dict[Place, Passing] = field(default_factory=dict)


class GuardEvaluator:
    def __init__(self, codebase: Codebase, resolver: Resolver, probes: Probes) -> None:
        self.probes = probes
        self.resolver = resolver
        self._codebase = codebase
        self._outermost = self._frame = Frame()
        self._depth = self._steps = 0

    def value(self, term: Term) -> GuardValue:
        frame, outermost = self._frame, self._frame is self._outermost
        if term in frame.values:
            return frame.values[term]
        self._steps += not outermost
        if self._depth > _DEEPEST or (self._steps > _MOST_STEPS and not outermost):
            return UNKNOWN
        pace()
        frame.values[term] = UNKNOWN
        self._depth += 1
        value = frame.values[term] = frame.bound.get(term) or self._evaluate(term)
        self._depth -= 1
        return value

    def truth(self, term: Term) -> GuardValue:
        return self.truth_of(self.value(term))

    def truth_of(self, value: GuardValue) -> GuardValue:
        if isinstance(value.data, Reference):
            is_framework = self.resolver.is_framework(value.data)
            solid = (
                value.by_release and is_framework and self.probes.installation.is_object(value.data)
            )
            return GuardValue(True, True) if solid else unknown(value)
        return GuardValue(bool(value.data), value.by_release) if value.known else value

    def step(self, step: Step | None) -> GuardValue:
        match step:
            case Branch(test, holds):
                return self.truth(test) if holds else negated(self.truth(test))
            case Either(ends, every_way):
                truths = [self.passing(each)[0] for each in ends]
                open_ways = [each for each in truths if each.data is not False]
                if not open_ways or (settled := [each for each in open_ways if each.known]):
                    return (settled if open_ways else truths)[0]
                guarded = all(each.is_unknown_guard for each in open_ways)
                return UNKNOWN_GUARD if guarded and not (every_way and open_ways[1:]) else UNKNOWN
            case Loop(item) if item not in self._frame.bound:
                return UNKNOWN
        return TRUE

    def passing(self, place: Place) -> Passing:
        return place.folded(self._frame.passings, (TRUE, None), self._after)

    def _after(self, before: Passing, place: Place) -> Passing:
        truth, guard = before
        if truth.data is False:
            return before
        step = self.step(place.step)
        is_guard = step.by_release and isinstance(place.step, Branch)
        return all_of([truth, step]), place if is_guard else guard

    def called(
        self, function: GuardValue, given: Sequence[GuardValue], named: dict[str, GuardValue]
    ) -> GuardValue:
        callee, arguments = function.data, [*given, *named.values()]
        if isinstance(callee, OwnFunction):
            result = self._own_call(callee, given, named)
            return UNKNOWN_GUARD if not result.known and names_a_version(callee.name) else result
        if isinstance(callee, OwnClass) and not any(each.by_release for each in arguments):
            return GuardValue(OwnInstance(callee))
        if isinstance(callee, Reference):
            return operations.foreign_call(self, function, given, named)
        return unknown(function, *arguments)

    def _evaluate(self, term: Term) -> GuardValue:
        match term:
            case Constant(data):
                return bounded(data)
            case Attribute(owner, name):
                return self._attribute(self.value(owner), name)
            case Operation():
                return operations.operate(self, term)
            case Called():
                return self._call(term)
            case Variable(bindings, final):
                return self._outside(final) if final else self._chosen(bindings)
            case ParameterTerm():
                return self._parameter(term)
            case Unbound(name):
                return UNKNOWN_GUARD if names_a_guard(name) else GuardValue(Reference((name,)))
            case Imported() | Body() | OwnInstance():
                return GuardValue(only(self.resolver.meaning(term)))
            case Annotated(inner) | Narrowed(inner):
                return self.value(inner)
            case Hinted(inner):
                value = self.value(inner)
                return value if value.known else UNKNOWN_GUARD
            case Item(iterable):
                return unknown(self.value(iterable))
            case Comprehension():
                return self._comprehension(term)
            case Starred():
                return self._starred(term)
            case Returns(function):
                truths = [self.passing(each.place)[0] for each in function.exits]
                return agreed(truths) if truths else UNKNOWN
            case Attempt():
                return attempts.succeeds(self, term)
            case Handled():
                return attempts.is_entered(self, term)
        return UNKNOWN

    def _within(self, frame: Frame, term: Term) -> GuardValue:
        before, self._frame = self._frame, frame
        try:
            return self.value(term)
        finally:
            self._frame = before

    def _outside(self, term: Term) -> GuardValue:
        """Of a term from another scope. Only a closure could make it depend on the frame."""
        return self._within(self._outermost, term)

    def _chosen(self, bindings: Sequence[Binding]) -> GuardValue:
        passings = [self.passing(each.place) for each in bindings]
        open_ways = [i for i, (truth, _) in enumerate(passings) if truth.data is not False]
        values = [self.value(bindings[index].term) for index in open_ways]
        if len(values) == 1:
            decided = len({guard for _, guard in passings}) > 1
            return GuardValue(values[0].data, True) if decided and values[0].known else values[0]
        # Among ways that one guard leads to, the choice is an ordinary one.
        return agreed(values, decided=len({passings[index][1] for index in open_ways}) > 1)

    def _attribute(self, owner: GuardValue, name: str) -> GuardValue:
        if name == "TYPE_CHECKING":
            return FALSE
        if isinstance(owner.data, Reference):
            return self.probes.attribute(owner, name)
        if not isinstance(owner.data, Term):
            found = library.attribute_of(owner, name)
            may_be_flag = not found.known and (names_a_guard(name) or self._holds_a_guard(name))
            return UNKNOWN_GUARD if may_be_flag else found
        member = self.resolver.own_member(only(self.resolver.meaning(owner.data)), name)
        value = self._outside(member) if member else UNKNOWN
        if isinstance(value.data, OwnFunction) and value.data.decorators & PROPERTIES:
            value = self.called(value, [], {})
        if not isinstance(member, Variable) and not value.known and names_a_guard(name):
            return UNKNOWN_GUARD
        if (
            isinstance(owner.data, OwnInstance)
            and not value.by_release
            and self._holds_a_guard(name)
        ):
            return UNKNOWN_GUARD
        # Anything may set an instance's attribute, so only what a guard gave it is relied on.
        trusted = isinstance(owner.data, OwnModule) or isinstance(value.data, Body | Reference)
        return value if trusted or value.by_release or isinstance(owner.data, OwnClass) else UNKNOWN

    def _holds_a_guard(self, attribute: str) -> bool:
        """Some object keeps the outcome of one under that name."""
        values = map(self._outside, self._codebase.attributes.get(attribute, [])[:_MOST_SOURCES])
        return any(each.by_release and isinstance(each.data, bool) for each in values)

    def _parameter(self, parameter: ParameterTerm) -> GuardValue:
        """Evaluate it outside any one call: an unknown guard if a guard may be passed for it."""
        function, given = parameter.function, [parameter.default]
        home = function.defined_at.body if function.defined_at else function
        name = home.name if function.name == "__init__" else function.name
        for call in self._codebase.calls.get(name, [])[:_MOST_SOURCES]:
            given.append(call.keywords.get(parameter.name))
            pairs = zip(function.positional, call.positional, strict=False)
            given += (term for each, term in pairs if each is parameter)
        if names_a_version(parameter.name):
            return UNKNOWN_GUARD
        return unknown(*(self._outside(each) for each in given if each))

    def _starred(self, starred: Starred) -> GuardValue:
        for module in reversed([only(self.resolver.meaning(each)) for each in starred.modules]):
            if isinstance(module, OwnModule) and starred.name in module.variables:
                return self._outside(module.variables[starred.name])
        if starred.earlier:
            return self.value(starred.earlier)
        return UNKNOWN_GUARD if names_a_guard(starred.name) else UNKNOWN

    def _call(self, call: Called) -> GuardValue:
        given = [self.value(each) for each in call.positional]
        named = {name: self.value(each) for name, each in call.keywords.items()}
        if call.more_positional or call.more_keywords:
            return unknown(self.value(call.function), *given)
        if isinstance(call.function, Attribute):
            owner = self.value(call.function.owner)
            if method := library.method_of(owner.data, call.function.name):
                return library.applied(method, [owner, *given], named, skip=1)
        if (
            given
            and not isinstance(given[0].data, Reference)
            and isinstance(call.function, Unbound)
        ):
            given[0] = self._instance(call.positional[0], call.function.name) or given[0]
        return self.called(self.value(call.function), given, named)

    def _instance(self, term: Term, probe: str) -> GuardValue | None:
        """For `hasattr(x, ...)`, the framework's class of `x`."""
        symbol = (
            only(self.resolver.meaning(term)) if probe in ("hasattr", "getattr", "dir") else None
        )
        if isinstance(symbol, OwnInstance):
            base = self.resolver.classes.foreign_base(symbol.of)
            symbol = base and base.instance()
        return GuardValue(symbol) if self.resolver.is_framework(symbol) else None

    def _own_call(
        self, function: OwnFunction, given: Sequence[GuardValue], named: dict[str, GuardValue]
    ) -> GuardValue:
        arguments = [*given, *named.values()]
        parameters = [*function.positional, *function.keyword_only]
        followed = function.lines <= _LONGEST_HELPER and function.decorators <= TRANSPARENT
        if not followed or (parameters and arguments and not any(each.known for each in arguments)):
            exits = function.exits if followed else function.exits[-2:]
            return unknown(*arguments, *(self._outside(each.term) for each in exits))
        frame = Frame(dict(zip(function.positional, given, strict=False)))
        for each in parameters:
            if each not in frame.bound:
                default = self._outside(each.default) if each.default else UNKNOWN
                frame.bound[each] = named.get(each.name, default)
        before, steps, self._frame = self._frame, self._steps, frame
        self._steps = 0 if before is self._outermost else steps
        try:
            result = self._returned(function.exits)
            exhausted = self._steps > _MOST_STEPS
        finally:
            self._frame = before
            self._steps = steps if before is self._outermost else self._steps
        return unknown(result, *arguments) if exhausted else result

    def _returned(self, exits: Sequence[Binding]) -> GuardValue:
        values, decided = [], False
        for returned in self._in_order(exits):
            truth, guard = self.passing(returned.place)
            decided = decided or guard is not None
            if truth.data is not False:
                values.append(self.value(returned.term))
            if truth.data is True:
                break
        return agreed(values, decided=decided)

    def _in_order(self, exits: Sequence[Binding]) -> Iterator[Binding]:
        """With those in a loop over known items once for each, while the frame holds that item."""
        frame, done = self._frame, set()
        loops = [_loop_around(each.place) for each in exits]
        for returned, loop in zip(exits, loops, strict=True):
            items = self._items(loop.item) if loop and not loop.breaks else None
            if loop is None or items is None:
                yield returned
            elif loop not in done:
                done.add(loop)
                for item in items:
                    self._frame = Frame({**frame.bound, loop.item: item})
                    yield from (e for e, its in zip(exits, loops, strict=True) if its is loop)
                self._frame = frame

    def _items(self, item: Item) -> list[GuardValue] | None:
        iterable = self.value(item.iterable)
        if type(iterable.data) not in (str, *COLLECTIONS) or self._steps > _MOST_STEPS:
            return None
        self._steps += len(iterable.data)
        return [
            e if isinstance(e, GuardValue) else GuardValue(e, iterable.by_release)
            for e in iterable.data
        ]

    def _comprehension(self, term: Comprehension) -> GuardValue:
        steps = self._steps
        items, elements = self._items(term.item), []
        for item in items or ():
            frame = Frame({**self._frame.bound, term.item: item})
            kept = all_of(self.truth_of(self._within(frame, each)) for each in term.tests)
            if kept.data is not False:
                elements.append(self._within(frame, term.element) if kept.known else unknown(kept))
        if self._frame is self._outermost:
            self._steps = steps
        if items is None or not all(each.known for each in elements):
            return unknown(self.value(term.item), self.value(term.element), *elements)
        return bounded([each.data for each in elements], *elements, *items)


def _loop_around(place: Place | None) -> Loop | None:
    while place and not isinstance(place.step, Loop):
        place = place.outer
    return place.step if place and isinstance(place.step, Loop) else None
