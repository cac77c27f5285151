"""Which releases' signatures take the call that an error complains of."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from catalog.compat.calls import is_opaque, takes
from catalog.compat.reference import Arguments
from catalog.explain.reading import symptoms as s
from catalog.model.ops.argument_types import admits
from catalog.model.ops.binding import Call, Refusal, bind, positional_parameters, variadic
from catalog.model.ops.binding import Fault as BindingFault
from catalog.model.ops.signature import Doubt, Parameter, ParameterKind, Signature

Overloads = Mapping[str, Sequence[Signature]]
"""By release, for those in which they are known."""
Test = Callable[[Signature], bool | None]
_DOUBTS: dict[type, Doubt] = {
    s.UnexpectedKeyword: Doubt.KEYWORDS,
    s.WrongCount: Doubt.POSITIONS,
    s.GivenTwice: Doubt.POSITIONS,
    s.MissingArguments: Doubt.REQUIRED,
}


def taken_by_release(
    fault: s.Fault, overloads: Overloads, written: Arguments | None, counts_self: bool
) -> dict[str, bool]:
    """Return whether each release takes the call; nothing if these signatures cannot be meant."""
    every = [each for some in overloads.values() for each in some]
    test = _test(fault, every, written, counts_self)
    found = {v: _any(map(test, some)) for v, some in overloads.items() if test and some}
    doubt = _DOUBTS.get(type(fault))
    for version in (v for v, taken in found.items() if taken is False):
        if any(doubt in each.doubts for each in overloads[version]):
            found[version] = None
    return {version: taken for version, taken in found.items() if taken is not None}


def could_raise(fault: s.Fault, overloads: Sequence[Signature]) -> bool:
    """Return whether they can give this error: none complains of a parameter that it lacks."""
    if not isinstance(fault, s.WrongType | s.GivenTwice):
        return True
    return any(p.name == fault.name for each in overloads for p in each.parameters)


def _test(
    fault: s.Fault, every: list[Signature], written: Arguments | None, counts_self: bool
) -> Test | None:
    match fault:
        case s.UnexpectedKeyword(name):
            named = any(_keyword(each, name) for each in every)
            return lambda each: _takes_keyword(each, name, named)
        case s.WrongCount():
            return _count_test(fault, every, counts_self)
        case s.MissingArguments(names):
            return _missing_test(names, every, written)
        case s.GivenTwice(name):
            return _twice_test(name, every, written)
        case s.NoOverloadFits(listed):
            arguments = listed or written
            return (lambda each: takes(each, arguments)) if arguments else None
        case s.TooManyInAll(given):
            if written and written.whole:
                return lambda each: takes(each, written)
            return lambda each: len(each.parameters) >= given
        case s.WrongType():
            return lambda each: _takes_type(each, fault, written)


def _any(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return True if True in found else None if None in found else False


def _keyword(signature: Signature, name: str) -> Parameter | None:
    return next((each for each in signature.parameters if each.keyword and each.name == name), None)


def _takes_keyword(signature: Signature, name: str, named_somewhere: bool) -> bool | None:
    if _keyword(signature, name):
        return True
    if signature.forwarded:
        return name in signature.forwarded.keywords
    if variadic(signature, ParameterKind.VAR_KEYWORD):
        # `**kwargs` takes a misspelling too, which mends nothing.
        return True if named_somewhere and not is_opaque(signature) else None
    return False


def _count_test(fault: s.WrongCount, every: list[Signature], counts_self: bool) -> Test | None:
    """The stated limit tells the op from a namesake, and shows whether `self` is counted."""
    limits = {len(positional_parameters(each)) for each in every}
    hidden = next((n for n in (int(counts_self), 0) if fault.most - n in limits), None)
    if hidden is None:
        return None
    given = fault.given - hidden

    def test(signature: Signature) -> bool | None:
        positional = positional_parameters(signature)
        if is_opaque(signature):
            return None
        if fault.given < fault.most and given < sum(each.required for each in positional):
            return False
        return given <= len(positional) or bool(variadic(signature, ParameterKind.VAR_POSITIONAL))

    return test


def _missing_test(
    names: tuple[str, ...], every: list[Signature], written: Arguments | None
) -> Test | None:
    failing = [each for each in every if set(names) <= set(_required(each))]
    if not failing:
        return None
    if written and written.whole and any(_lacks(each, written.call, names) for each in failing):
        return lambda each: takes(each, written)
    # What was given is all that a failing release requires, less what it missed.
    calls = {_all_but(each, names) for each in failing}

    def test(signature: Signature) -> bool | None:
        answers = {isinstance(bind(signature, call), list) for call in calls}
        return answers.pop() if len(answers) == 1 and not is_opaque(signature) else None

    return test


def _required(signature: Signature) -> list[str]:
    return [each.name for each in signature.parameters if each.required]


def _lacks(signature: Signature, call: Call, names: tuple[str, ...]) -> bool:
    return bind(signature, call) == Refusal(BindingFault.MISSING, names[0])


def _all_but(signature: Signature, names: tuple[str, ...]) -> Call:
    leading = [each.name for each in positional_parameters(signature) if each.required]
    count = next((index for index, name in enumerate(leading) if name in names), len(leading))
    return Call(count, tuple(name for name in _required(signature)[count:] if name not in names))


def _twice_test(name: str, every: list[Signature], written: Arguments | None) -> Test | None:
    def place(signature: Signature) -> int | None:
        listed = [each.name for each in positional_parameters(signature)]
        return listed.index(name) if name in listed else None

    places = {index for each in every if (index := place(each)) is not None}
    if not places:
        return None
    shown = written and not written.more_positional and len(written.positional) > min(places)
    # Without the line, it is known only to have reached the earliest place.
    least = len(written.positional) if written and shown else min(places) + 1
    most = least if shown else max(least, *places)

    def test(signature: Signature) -> bool | None:
        index = place(signature)
        if index is not None:
            return False if index < least else True if index >= most else None
        fits = bind(signature, Call(least, (name,)))
        refused = isinstance(fits, Refusal) and fits.fault is not BindingFault.MISSING
        return None if is_opaque(signature) else not refused

    return test


def _takes_type(signature: Signature, fault: s.WrongType, written: Arguments | None) -> bool | None:
    if written and written.whole and takes(signature, written) is False:
        return False
    parameter = next((each for each in signature.parameters if each.name == fault.name), None)
    return admits(parameter.type, fault.given) if parameter else False
